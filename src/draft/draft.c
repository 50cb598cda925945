#include "draft/draft.h"

#include "article/build.h"
#include "base/commands.h"
#include "base/limits.h"
#include "draft/attach.h"
#include "draft/guarding.h"
#include "draft/letter.h"
#include "draft/store.h"
#include "identity/identity.h"
#include "identity/name.h"
#include "identity/ripening.h"
#include "outbox/aliases.h"
#include "private/opening.h"
#include "rules/fees.h"

#include <inttypes.h>
#include <stdio.h>

struct queueing {
    const struct config *config;
    const struct reading_key *key;
    const struct revision *revision;
    struct viewer viewer;
    struct decoded post;
    bool has_key;
    struct key author;
    struct buf name;
    struct aliases aliases;
    bool new_alias;
    struct composition composition;
    struct attaching attaching;
};

bool draft_too_large(struct error *error)
{
    return error_set(
        error, EX_DATAERR,
        "it is too large, at over %d octets; a post has room for 64 KB of text and 8 MiB of files",
        LIMIT_POST_OCTETS);
}

static bool find_author(struct queueing *queueing, struct error *error)
{
    const char *state_dir = queueing->config->state_dir;
    int level = CHAIN_UNRIPE;
    enum identity_status status =
        identity_public(state_dir, IDENTITY_AUTHOR, &queueing->author, error);
    queueing->has_key = status == IDENTITY_FOUND;
    if (queueing->has_key && !ripening_level(state_dir, &queueing->author, &level, error))
        return false;
    bool named = name_load(queueing->config, &queueing->author, &queueing->name, error);
    queueing->composition.from_octets = queueing->name.len;
    queueing->composition.config = queueing->config;
    queueing->composition.author = &queueing->author;
    queueing->composition.level = level;
    return named && status != IDENTITY_FAILED;
}

static bool load_aliases(struct queueing *queueing, struct error *error)
{
    if (!aliases_load(queueing->config->state_dir, &queueing->aliases, error))
        return false;
    aliases_add(&queueing->aliases, span_of(queueing->config->reader_address));
    queueing->new_alias = aliases_add(&queueing->aliases, buf_span(&queueing->post.address));
    queueing->composition.aliases = &queueing->aliases;
    return true;
}

/* Composes the post, if there is one, and checks the draft. */
static bool compose(struct queueing *queueing, struct error *error)
{
    struct composition *c = &queueing->composition;
    static const struct log silent = {.level = LOG_LEVEL_ERROR};
    if (!viewer_load(&queueing->viewer, c->config, &silent, error))
        return false;
    queueing->viewer.reading_key = queueing->key;
    c->viewer = &queueing->viewer;
    if (c->post)
        guarding_undo_forwards(c);
    c->spool = spool_open_to_read(c->config->state_dir, error);
    if (!c->spool)
        return false;
    const struct chain *published = fees_held_chain(c->spool, c->author);
    if (published && chain_level(chain_iterations(published)) > c->level)
        c->level = chain_level(chain_iterations(published));
    bool composed = (!c->post || (compose_draft(c, error) &&
                                  attach_describe(&queueing->attaching, c, error))) &&
                    (!queueing->revision || revision_apply(queueing->revision, c, error)) &&
                    compose_check(c, error);
    if (composed)
        guarding_find_portals(c);
    return spool_close(c->spool, error) && composed;
}

static bool passes_guards(const struct queueing *queueing, struct error *error)
{
    return guarding_check(&queueing->composition, &queueing->attaching, queueing->revision,
                          buf_span(&queueing->name), error);
}

/* Whether the article will show that the user has no name.  A control has no From. */
static bool is_nameless(const struct composition *c)
{
    return !c->from_octets && article_ours(buf_span(&c->draft)).message_kind.len;
}

static void add_file_notes(struct draft_receipt *receipt, const struct attaching *attaching)
{
    struct buf text = {0};
    buf_add_text(&text, receipt->text);
    if (attaching->any_cleaned)
        buf_add_text(&text, "; pictures go without their metadata and names");
    snprintf(receipt->text, sizeof receipt->text, "%s", buf_text(&text));
    buf_free(&text);
}

static bool store(struct queueing *queueing, uint32_t *number, struct error *error)
{
    struct composition *c = &queueing->composition;
    struct outbox_item *replaced = queueing->revision ? queueing->revision->item : NULL;
    if (c->inbox_count)
        return letter_store(c, &queueing->attaching.hold, replaced, number, error);
    return store_guarded(c->config, c->kind, queueing->key, buf_span(&c->draft),
                         guarding_waived_portals(c, queueing->revision), replaced, number, error);
}

static bool store_with_receipt(struct queueing *queueing, struct draft_receipt *receipt,
                               struct error *error)
{
    const struct composition *c = &queueing->composition;
    if (!store(queueing, &receipt->number, error))
        return false;
    char advice[80] = "";
    if (!queueing->has_key)
        snprintf(advice, sizeof advice, "; it waits for a key: run %s key new", commands_ctl());
    else if (c->level == CHAIN_UNRIPE)
        snprintf(advice, sizeof advice, "; a new key must ripen first: run %s ripen",
                 commands_ctl());
    snprintf(receipt->text, sizeof receipt->text, "%s queued%s as draft %" PRIu32 "%s%.80s%s",
             c->label, c->to_moderators ? " for the moderators" : "", receipt->number,
             buf_text(&c->remarks), advice,
             is_nameless(c) ? "; you have no name, so it will be from \"" NAME_NONE
                              "\": set name in unseen.conf"
                            : "");
    add_file_notes(receipt, &queueing->attaching);
    snprintf(receipt->left_out, sizeof receipt->left_out, "%s", buf_text(&queueing->post.left_out));
    return true;
}

static void free_queueing(struct queueing *queueing)
{
    attach_free(&queueing->attaching);
    decode_free(&queueing->post);
    compose_free(&queueing->composition);
    viewer_free(&queueing->viewer);
    buf_free(&queueing->name);
}

/* Some readers keep the Newsgroups of the post that a reply by mail answers. */
static void address_as_sendmail(struct decoded *post, const struct draft_sender *sender)
{
    decode_prefer_resent(post);
    if (sender->ignores_to) {
        buf_free(&post->to);
        buf_free(&post->copies);
        buf_free(&post->unclear_to);
    }
    buf_add(&post->to, sender->recipients);
    buf_free(&post->newsgroups);
    buf_add_text(&post->newsgroups, MAILBOX_GROUP);
}

static bool prepare(struct queueing *queueing, const struct config *config,
                    const struct draft_sender *sender, const struct reading_key *key,
                    struct span raw, struct error *error)
{
    *queueing =
        (struct queueing){config, key, sender->revision, .composition.post = &queueing->post};
    queueing->composition.from_reader = sender->source == DRAFT_FROM_READER;
    if (!decode_post(raw, &queueing->post, error))
        return false;
    for (const char *const *guard = sender->allowed; guard && *guard; guard++)
        buf_printf(&queueing->post.allow, ",%s", *guard);
    if (sender->source == DRAFT_FROM_SENDMAIL)
        address_as_sendmail(&queueing->post, sender);
    return attach_read(&queueing->post, sender->paths, error) && find_author(queueing, error) &&
           load_aliases(queueing, error) &&
           attach_clean(&queueing->attaching, config, &queueing->post, error) &&
           compose(queueing, error);
}

/* A command needs no secret to queue what is private.  But the reading key opens what a draft
 * answers and shows that it is repeated, so it is used if it is to be had. */
static struct reading_key *key_for_command(const struct queueing *queueing,
                                           enum draft_source source, const struct error *refusal)
{
    const struct draft_kind *kind = queueing->composition.kind;
    struct error ignored;
    if (source == DRAFT_FROM_READER || queueing->key || !kind || !kind->seal ||
        !queueing->viewer.has_private)
        return NULL;
    bool may_ask = source == DRAFT_FROM_FILE && refusal &&
                   (refusal->status == EX_NOPERM || queueing->post.references.len ||
                    queueing->post.supersedes.len);
    return opening_unlock(queueing->config, may_ask, &ignored);
}

bool draft_submit(const struct config *config, const struct draft_sender *sender, struct span raw,
                  struct draft_receipt *receipt, struct error *error)
{
    if (raw.len > LIMIT_POST_OCTETS)
        return draft_too_large(error);
    struct queueing queueing;
    bool prepared = prepare(&queueing, config, sender, sender->key, raw, error);
    struct reading_key *key = key_for_command(&queueing, sender->source, prepared ? NULL : error);
    if (key) {
        free_queueing(&queueing);
        prepared = prepare(&queueing, config, sender, key, raw, error);
    }
    bool queued = prepared && passes_guards(&queueing, error) &&
                  (sender->source != DRAFT_FROM_READER || !queueing.new_alias ||
                   aliases_save(config->state_dir, &queueing.aliases, error)) &&
                  attach_store(&queueing.attaching, config->state_dir, error) &&
                  store_with_receipt(&queueing, receipt, error);
    free_queueing(&queueing);
    reading_key_free(key);
    return queued;
}

bool draft_queue(const struct config *config, const struct draft_kind *kind, struct span text,
                 struct draft_receipt *receipt, struct error *error)
{
    struct queueing queueing = {.config = config,
                                .composition = {.kind = kind, .label = kind->label}};
    buf_add(&queueing.composition.draft, text);
    bool queued = find_author(&queueing, error) && compose(&queueing, error) &&
                  passes_guards(&queueing, error) && store_with_receipt(&queueing, receipt, error);
    free_queueing(&queueing);
    return queued;
}

bool draft_check(const struct config *config, const struct draft_kind *kind, struct span text,
                 struct error *error)
{
    struct queueing queueing = {.config = config,
                                .composition = {.kind = kind, .label = kind->label}};
    buf_add(&queueing.composition.draft, text);
    bool passes = find_author(&queueing, error) && compose(&queueing, error);
    free_queueing(&queueing);
    return passes;
}
