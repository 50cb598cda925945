#include "pull/peers.h"

#include "peer/nodes.h"
#include "pull/visit.h"

/* While no listed node has served us, others are tried in the same run: a new leaf should not wait
 * an hour because its first choice was down. */
enum { MAX_ROUNDS = 3 };

static void run_round(struct pull *pull, const struct list_groups *groups)
{
    nodes_widen_groups(pull->config, groups);
    pull->ingest.policy = policy_of(pull->config);
    pull_round(pull);
}

static bool visit_configured(struct pull *pull, struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    if (!spool)
        return false;
    struct list_groups groups = signed_list_groups(spool, pull->config->node_list_group);
    if (!spool_close(spool, error))
        return false;
    run_round(pull, &groups);
    return true;
}

/* Notes how the visits from first on went.  True if they all failed by the nodes' own fault. */
static bool note_visits(struct nodes *nodes, const struct pull *pull, size_t first)
{
    bool all_to_blame = true;
    for (size_t i = first; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        bool to_blame = visit->failure && visit->peer.failure && !visit->peer.our_fault &&
                        visit->error.status != EX_IOERR;
        if (to_blame || !visit->failure)
            nodes_note(nodes, &visit->node, visit->failure);
        all_to_blame = all_to_blame && to_blame;
    }
    return all_to_blame;
}

static bool save(const struct pull *pull, struct nodes *nodes, struct error *error)
{
    return pull->options.dry_run || nodes_save(nodes, error);
}

static bool visit_listed(struct pull *pull, struct nodes *nodes, struct error *error)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (!nodes_choose(nodes, error) || !save(pull, nodes, error))
            return false;
        size_t first = pull->visit_count;
        if (!pull->config->peer_count)
            break;
        run_round(pull, &nodes->groups);
        if (!note_visits(nodes, pull, first))
            break;
    }
    /* A list that has just come is saved before it can expire or be cancelled. */
    return nodes_read_spool(nodes, error) && save(pull, nodes, error);
}

bool peers_visit(struct pull *pull, struct error *error)
{
    if (pull->config->peer_count)
        return visit_configured(pull, error);
    struct nodes nodes;
    bool visited =
        nodes_open(&nodes, pull->config, pull->log, error) && visit_listed(pull, &nodes, error);
    nodes_close(&nodes);
    return visited;
}
