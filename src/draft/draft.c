#include "draft/draft.h"

#include "base/limits.h"
#include "draft/attach.h"
#include "draft/store.h"
#include "draft/undo.h"
#include "identity/identity.h"
#include "identity/name.h"
#include "identity/ripening.h"
#include "outbox/aliases.h"
#include "render/marks.h"
#include "rules/fees.h"

#include <inttypes.h>
#include <stdio.h>

struct queueing {
    const struct config *config;
    struct decoded post;
    bool has_key;
    struct key author;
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
    struct buf name = {0};
    bool named = name_load(queueing->config, &queueing->author, &name, error);
    queueing->composition.from_octets = name.len;
    buf_free(&name);
    queueing->composition.config = queueing->config;
    queueing->composition.author = &queueing->author;
    queueing->composition.level = level;
    return named && status != IDENTITY_FAILED;
}

static bool hide_addresses(struct queueing *queueing, struct error *error)
{
    if (!aliases_load(queueing->config->state_dir, &queueing->aliases, error))
        return false;
    aliases_add(&queueing->aliases, span_of(queueing->config->reader_address));
    queueing->new_alias = aliases_add(&queueing->aliases, buf_span(&queueing->post.address));
    char *stand_in =
        mem_printf("%s@" MARK_DOMAIN,
                   queueing->has_key ? key_fingerprint(&queueing->author).text : "anonymous");
    for (size_t i = 0; i < ALIASES_KEPT; i++) {
        undo_address(&queueing->post.subject, queueing->aliases.addresses[i], stand_in);
        undo_address(&queueing->post.text, queueing->aliases.addresses[i], stand_in);
    }
    free(stand_in);
    return true;
}

/* Composes the post, if there is one, and checks the draft. */
static bool compose(struct queueing *queueing, struct error *error)
{
    struct composition *c = &queueing->composition;
    c->spool = spool_open_to_read(c->config->state_dir, error);
    if (!c->spool)
        return false;
    const struct chain *published = fees_held_chain(c->spool, c->author);
    if (published && chain_level(chain_iterations(published)) > c->level)
        c->level = chain_level(chain_iterations(published));
    bool composed = (!c->post || (compose_draft(c, error) &&
                                  attach_describe(&queueing->attaching, c, error))) &&
                    compose_check(c, error);
    return spool_close(c->spool, error) && composed;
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
    if (attaching->as_they_are.len)
        buf_printf(&text, "; sent unchanged, with any hidden details about you: %s",
                   buf_text(&attaching->as_they_are));
    snprintf(receipt->text, sizeof receipt->text, "%s", buf_text(&text));
    buf_free(&text);
}

static bool store_with_receipt(const struct queueing *queueing, struct draft_receipt *receipt,
                               struct error *error)
{
    const struct composition *c = &queueing->composition;
    if (!store_draft(queueing->config, c->kind, buf_span(&c->draft), &receipt->number, error))
        return false;
    const char *advice = !queueing->has_key ? "; it waits for a key: run unseen-ctl key new"
                         : c->level == CHAIN_UNRIPE
                             ? "; a new key must ripen first: run unseen-ctl ripen"
                             : "";
    snprintf(receipt->text, sizeof receipt->text, "%s queued%s as draft %" PRIu32 "%s%s%s%s",
             c->label, c->to_moderators ? " for the moderators" : "", receipt->number,
             c->remark ? "; " : "", c->remark ? c->remark : "", advice,
             is_nameless(c) ? "; you have no name, so it will be from \"" NAME_NONE
                              "\": set name in unseen.conf"
                            : "");
    add_file_notes(receipt, &queueing->attaching);
    snprintf(receipt->left_out, sizeof receipt->left_out, "%s", buf_text(&queueing->post.left_out));
    return true;
}

bool draft_submit(const struct config *config, enum draft_source source, struct span raw,
                  const char *const *paths, struct draft_receipt *receipt, struct error *error)
{
    if (raw.len > LIMIT_POST_OCTETS)
        return draft_too_large(error);
    struct queueing queueing = {.config = config, .composition.post = &queueing.post};
    bool queued = decode_post(raw, &queueing.post, error) &&
                  attach_read(&queueing.post, paths, error) && find_author(&queueing, error) &&
                  hide_addresses(&queueing, error) &&
                  attach_clean(&queueing.attaching, config, &queueing.post, error) &&
                  compose(&queueing, error) &&
                  (source != DRAFT_FROM_READER || !queueing.new_alias ||
                   aliases_save(config->state_dir, &queueing.aliases, error)) &&
                  attach_store(&queueing.attaching, config->state_dir, error) &&
                  store_with_receipt(&queueing, receipt, error);
    attach_free(&queueing.attaching);
    decode_free(&queueing.post);
    compose_free(&queueing.composition);
    return queued;
}

bool draft_queue(const struct config *config, const struct draft_kind *kind, struct span text,
                 struct draft_receipt *receipt, struct error *error)
{
    struct queueing queueing = {.config = config,
                                .composition = {.kind = kind, .label = kind->label}};
    buf_add(&queueing.composition.draft, text);
    bool queued = find_author(&queueing, error) && compose(&queueing, error) &&
                  store_with_receipt(&queueing, receipt, error);
    compose_free(&queueing.composition);
    return queued;
}
