#include "pull/last_posts.h"

#include "peer/gap.h"
#include "pull/visit.h"
#include "rules/epochs.h"
#include "spool/envelopes.h"
#include "spool/refusals.h"

struct last_posts {
    const char *peer;
    struct msgid_list ids;
};

static void note_refusal(void *context, const struct refusal *refusal)
{
    struct last_posts *found = context;
    if (span_is(refusal->detail, EPOCHS_ENDED_AT_ITS_DATE) && span_is(refusal->origin, found->peer))
        msgid_list_add(&found->ids, refusal->id);
}

/* A post that is listed only after the pull that brought the update came after it. */
static bool has_new_update(struct spool *spool)
{
    bool found = false;
    uint64_t sequence = envelopes_searched(spool);
    for (bool more = true; more && !found;) {
        struct held held;
        more = articles_load_next(spool, &sequence, &held);
        found = more && span_is(held.article.verb, "key-update");
        articles_release(&held);
    }
    return found;
}

static bool find(const char *state_dir, struct last_posts *found, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    if (has_new_update(spool))
        refusals_walk(spool, NULL, note_refusal, found);
    return spool_close(spool, error);
}

static void fetch(struct pull *pull, const struct config_peer *node, const struct msgid_list *ids)
{
    gap_leave(node);
    struct visit *visit = visit_fetch(pull, node, VISIT_LAST_POSTS, ids);
    if (visit->failure)
        log_error(pull->log, "%s: the last posts before a removal from a closed group: %s",
                  node->name, visit->error.text);
    visit_free(visit);
}

bool last_posts_fetch(struct pull *pull, struct error *error)
{
    bool sound = true;
    for (size_t i = 0; sound && i < pull->visit_count; i++) {
        const struct visit *public = pull->visits[i];
        struct last_posts found = {.peer = public->node.name};
        if (public->source->tally.refused[REASON_PERMISSION])
            sound = find(pull->config->state_dir, &found, error);
        if (sound && found.ids.count)
            fetch(pull, &public->node, &found.ids);
        free(found.ids.items);
    }
    return sound;
}
