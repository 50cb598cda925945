#include "pull/last_posts.h"

#include "base/clock.h"
#include "identity/reading_key.h"
#include "peer/gap.h"
#include "pull/peers.h"
#include "pull/visit.h"
#include "spool/aside.h"
#include "spool/envelopes.h"
#include "spool/refusals.h"

enum { ROW_OCTETS = 400 };

struct last_posts {
    const char *peer;
    struct msgid_list ids;
};

static void note_refusal(void *context, const struct refusal *refusal)
{
    struct last_posts *found = context;
    if (refusal->in_last_second && span_is(refusal->origin, found->peer))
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

static bool note(const struct pull *pull, const struct last_posts *found, struct error *error)
{
    struct spool *spool =
        spool_open_to_write(pull->config->state_dir, found->ids.count * ROW_OCTETS, error);
    for (size_t i = 0; spool && i < found->ids.count; i++)
        aside_want(spool, &found->ids.items[i], span_of(found->peer),
                   policy_memory(&pull->ingest.policy, clock_now()));
    return spool && spool_close(spool, error);
}

bool last_posts_note(struct pull *pull, struct error *error)
{
    bool sound = true;
    for (size_t i = 0; sound && i < pull->visit_count; i++) {
        const struct visit *public = pull->visits[i];
        struct last_posts found = {.peer = public->node.name};
        struct reading_state reader;
        if (public->source->tally.refused[REASON_PERMISSION])
            sound = reading_key_state(pull->config->state_dir, &reader, error) &&
                    (!reader.started || find(pull->config->state_dir, &found, error));
        sound = sound && (!found.ids.count || note(pull, &found, error));
        free(found.ids.items);
    }
    return sound;
}

static bool find_noted(const struct pull *pull, struct last_posts *noted, struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    if (spool)
        aside_add_wanted(spool, noted->peer, &noted->ids);
    return spool && spool_close(spool, error);
}

static bool fetch(struct pull *pull, const struct config_peer *node, const struct msgid_list *ids,
                  struct error *error)
{
    gap_leave(node);
    struct visit *visit = visit_fetch(pull, node, VISIT_LAST_POSTS, ids);
    bool is_complete = !visit->failure && !visit->limited;
    if (visit->failure)
        log_error(pull->log, "%s: the last posts before a removal from a closed group: %s",
                  node->name, visit->error.text);
    visit_free(visit);
    if (!is_complete)
        return true;
    struct spool *spool =
        spool_open_to_write(pull->config->state_dir, ids->count * ROW_OCTETS, error);
    for (size_t i = 0; spool && i < ids->count; i++)
        aside_forget_wanted(spool, &ids->items[i]);
    return spool && spool_close(spool, error);
}

bool last_posts_fetch(struct pull *pull, struct error *error)
{
    struct last_posts all = {0};
    bool sound = find_noted(pull, &all, error) && (!all.ids.count || peers_reach(pull, error));
    for (size_t i = 0; sound && all.ids.count && i < pull->visit_count; i++) {
        const struct visit *first = pull->visits[i];
        struct last_posts noted = {.peer = first->node.name};
        sound = !visit_is_usable(first) ||
                (find_noted(pull, &noted, error) &&
                 (!noted.ids.count || fetch(pull, &first->node, &noted.ids, error)));
        free(noted.ids.items);
    }
    free(all.ids.items);
    return sound;
}
