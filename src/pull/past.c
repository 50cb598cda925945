#include "pull/past.h"

#include "pull/peers.h"
#include "pull/visit.h"
#include "spool/left_out.h"
#include "spool/skips.h"

enum { ROW_OCTETS = 400, ROWS_PER_SESSION = 4096 };

struct due_groups {
    struct skipped_group *items;
    size_t count;
    uint64_t stamps; /* their sum */
    bool any_left_out;
};

static bool find_due(const struct pull *pull, struct due_groups *due, struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    for (struct skipped_group group = {0}; spool && skips_next_group(spool, &group);)
        if (policy_stores(&pull->ingest.policy, spool, span_of(group.id.text))) {
            due->items = mem_grow(due->items, due->count, sizeof group);
            due->items[due->count++] = group;
            due->stamps += group.stamp;
            const struct group *held = groups_find(spool, span_of(group.id.text));
            due->any_left_out |= held && left_out_has(spool, held->index);
        }
    return spool && spool_close(spool, error);
}

static bool forget(const struct pull *pull, struct due_groups *due, struct error *error)
{
    while (due->count) {
        size_t rows = due->count < ROWS_PER_SESSION ? due->count : ROWS_PER_SESSION;
        struct spool *spool =
            spool_open_to_write(pull->config->state_dir, rows * ROW_OCTETS, error);
        while (spool && rows--)
            skips_forget_group(spool, &due->items[--due->count]);
        if (!spool || !spool_close(spool, error))
            return false;
    }
    return true;
}

/* Lets the articles that expiry took out of these groups be fetched again. */
static bool readmit(const struct pull *pull, const struct due_groups *due, struct error *error)
{
    struct spool *spool =
        spool_open_to_write(pull->config->state_dir, due->count * ROW_OCTETS, error);
    for (size_t i = 0; spool && i < due->count; i++) {
        const struct group *group = groups_find(spool, span_of(due->items[i].id.text));
        if (group)
            left_out_remove(spool, group);
    }
    return spool && spool_close(spool, error);
}

static bool fetch(struct pull *pull, struct due_groups *due, struct error *error)
{
    struct side_visits visits = {0};
    if ((due->any_left_out && !readmit(pull, due, error)) || !peers_reach(pull, error))
        return false;
    for (size_t i = 0; i < pull->visit_count; i++)
        visit_again(pull->visits[i],
                    (struct side_visit){VISIT_PAST, pull->visits[i]->node.groups, due->stamps},
                    &visits);
    bool all_asked = visits.complete == pull->visit_count && !pull->options.peers_given;
    return visit_require_any(&visits, "the past of newly kept groups", error) &&
           (!all_asked || forget(pull, due, error));
}

bool past_fetch(struct pull *pull, struct error *error)
{
    struct due_groups due = {0};
    bool done = pull->options.groups_given ||
                (find_due(pull, &due, error) && (!due.count || fetch(pull, &due, error)));
    free(due.items);
    return done;
}
