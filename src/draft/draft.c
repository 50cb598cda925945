#include "draft/draft.h"

#include "base/limits.h"
#include "draft/compose.h"
#include "draft/targets.h"
#include "draft/undo.h"
#include "draft/vet.h"
#include "identity/identity.h"
#include "identity/ripening.h"
#include "outbox/aliases.h"
#include "outbox/outbox.h"
#include "render/marks.h"
#include "rules/fees.h"

#include <inttypes.h>
#include <stdio.h>

struct intake {
    const struct config *config;
    struct decoded post;
    bool has_key;
    struct key author; /* without a key, zeros: a stranger to every group */
    int level;
    struct aliases aliases;
    bool new_alias;
    struct buf draft;
    bool submitted;
};

bool draft_too_large(struct error *error)
{
    return error_set(error, EX_DATAERR,
                     "it is too large, at over %d octets; a post has room for 64 KB",
                     LIMIT_DRAFT_OCTETS);
}

static bool find_author(struct intake *intake, struct error *error)
{
    const char *state_dir = intake->config->state_dir;
    struct chain chain = {0};
    enum identity_status status =
        identity_public(state_dir, IDENTITY_AUTHOR, &intake->author, error);
    intake->has_key = status == IDENTITY_FOUND;
    if (intake->has_key && !ripening_load(state_dir, &intake->author, &chain, error))
        return false;
    intake->level = chain_level(chain_iterations(&chain));
    return status != IDENTITY_FAILED;
}

static bool hide_addresses(struct intake *intake, struct error *error)
{
    if (!aliases_load(intake->config->state_dir, &intake->aliases, error))
        return false;
    intake->new_alias = aliases_add(&intake->aliases, buf_span(&intake->post.address));
    char *stand_in = mem_printf(
        "%s@" MARK_DOMAIN, intake->has_key ? key_fingerprint(&intake->author).text : "anonymous");
    for (size_t i = 0; i < ALIASES_KEPT; i++) {
        undo_address(&intake->post.subject, intake->aliases.addresses[i], stand_in);
        undo_address(&intake->post.text, intake->aliases.addresses[i], stand_in);
    }
    free(stand_in);
    return true;
}

static bool compose_in(struct spool *spool, struct intake *intake, struct error *error)
{
    struct group *group = vet_group(spool, buf_span(&intake->post.newsgroups), error);
    if (!group || !compose_draft(spool, group, &intake->post, &intake->draft, error))
        return false;
    targets_update(spool, &intake->author, &intake->draft);

    struct article view;
    article_split(buf_span(&intake->draft), &view);
    intake->submitted = vet_needs_approval(groups_manifest(spool, group), &intake->author, &view);
    const struct chain *published = fees_held_chain(spool, &intake->author);
    if (published && chain_level(chain_iterations(published)) > intake->level)
        intake->level = chain_level(chain_iterations(published));
    return vet_draft(spool, intake->config, &intake->author, intake->level, view.raw, error);
}

static bool compose(struct intake *intake, struct error *error)
{
    struct spool *spool = spool_open_to_read(intake->config->state_dir, error);
    if (!spool)
        return false;
    bool composed = compose_in(spool, intake, error);
    return spool_close(spool, error) && composed;
}

static void write_receipt(const struct intake *intake, struct draft_receipt *receipt)
{
    struct article draft;
    article_split(buf_span(&intake->draft), &draft);
    const char *what = draft.kind == KIND_CONTROL    ? "cancel"
                       : draft.kind == KIND_REACTION ? "reaction"
                       : draft.supersedes.len        ? "edit"
                       : draft.kind == KIND_CHAT     ? "chat line"
                                                     : "post";
    const char *advice = !intake->has_key ? "; it waits for a key: run unseen-ctl key new"
                         : intake->level == CHAIN_UNRIPE
                             ? "; a new key must ripen first: run unseen-ctl ripen"
                             : "";
    snprintf(receipt->text, sizeof receipt->text, "%s queued%s as draft %" PRIu32 "%s", what,
             intake->submitted ? " for the moderators" : "", receipt->number, advice);
    snprintf(receipt->left_out, sizeof receipt->left_out, "%s", buf_text(&intake->post.left_out));
}

bool draft_submit(const struct config *config, enum draft_source source, struct span raw,
                  struct draft_receipt *receipt, struct error *error)
{
    if (raw.len > LIMIT_DRAFT_OCTETS)
        return draft_too_large(error);
    struct intake intake = {.config = config};
    bool queued = decode_post(raw, &intake.post, error) && find_author(&intake, error) &&
                  hide_addresses(&intake, error) && compose(&intake, error) &&
                  (source != DRAFT_FROM_READER || !intake.new_alias ||
                   aliases_save(config->state_dir, &intake.aliases, error)) &&
                  outbox_add(config->state_dir, buf_span(&intake.draft), &receipt->number, error);
    if (queued)
        write_receipt(&intake, receipt);
    decode_free(&intake.post);
    buf_free(&intake.draft);
    return queued;
}
