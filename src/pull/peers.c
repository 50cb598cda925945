#include "pull/peers.h"

#include "peer/nodes.h"
#include "pull/names_council.h"
#include "pull/visit.h"

/* While no listed node has served us, or they lack our groups, others are tried in the same run: a
 * new leaf should not wait an hour because its first choice was bad. */
enum { MAX_ROUNDS = 3 };

/* Free the result. */
static char *groups_to_ask(const struct pull *pull, const struct config_peer *peer,
                           const struct list_groups *list_groups)
{
    struct buf named = {0};
    buf_add_text(&named, peer->groups);
    names_council_widen(pull, &named);
    char *wildmat = signed_list_widen(list_groups, buf_text(&named));
    buf_free(&named);
    return wildmat;
}

bool peers_has_own_groups(const struct config *config, const struct config_peer *peer)
{
    const struct config_peer *configured = config_find_peer(config, span_of(peer->name));
    return configured && strcmp(configured->groups, config->groups) != 0;
}

static void keep_list_groups(struct pull *pull, const struct list_groups *groups)
{
    free(pull->keep);
    pull->ingest.policy.keep = pull->keep = signed_list_widen(groups, pull->config->keep);
}

/* Visits these peers, asking each for the node list's groups too, and frees the list. */
static void run_round(struct pull *pull, struct peer_list *peers, const struct list_groups *groups)
{
    keep_list_groups(pull, groups);
    size_t first = pull->peers.count;
    for (size_t i = 0; i < peers->count; i++) {
        struct config_peer peer = peers->items[i];
        char *wildmat = groups_to_ask(pull, &peer, groups);
        peer.groups = wildmat;
        peer_list_add(&pull->peers, &peer);
        free(wildmat);
    }
    pull_round(pull, pull->peers.items + first, peers->count);
    peer_list_free(peers);
}

static bool read_list_groups(const struct pull *pull, struct list_groups *groups,
                             struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    if (spool)
        *groups = signed_list_groups(spool, pull->config->node_list_group);
    return spool && spool_close(spool, error);
}

static bool is_nodes_fault(const struct visit *visit)
{
    return visit->failure && visit->peer.failure && !visit->peer.our_fault &&
           visit->error.status != EX_IOERR;
}

/* Notes how the visits from first on went.  True if other nodes might do better. */
static bool note_visits(struct nodes *nodes, const struct pull *pull, size_t first)
{
    bool all_to_blame = true, any_limits = false;
    for (size_t i = first; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        if (is_nodes_fault(visit) || !visit->failure)
            nodes_note(nodes, &visit->node, visit->failure);
        if (visit->opened)
            nodes_note_carries(nodes, &visit->node, &visit->carries);
        all_to_blame = all_to_blame && is_nodes_fault(visit);
        any_limits = any_limits || visit->carries.names || visit->carries.excludes ||
                     visit->carries.no_key_bound;
    }
    return all_to_blame || any_limits;
}

/* That one node of the list is away is ordinary, and nothing for the user to mend. */
static void tell_failures(const struct pull *pull)
{
    bool any_finished = false;
    for (size_t i = 0; i < pull->visit_count; i++)
        any_finished = any_finished || !pull->visits[i]->failure;
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        bool ordinary =
            any_finished && visit->failure != PEER_WRONG_KEY && visit->error.status != EX_IOERR;
        if (visit->failure)
            (ordinary ? log_notice : log_error)(pull->log, "%s: %s", visit->node.name,
                                                visit->error.text);
    }
}

static void warn_of_uncarried(const struct nodes *nodes)
{
    struct buf missing = {0};
    nodes_add_covered(nodes, COVERS_NOTHING, &missing);
    if (missing.len)
        log_notice(nodes->log, "no chosen node carries %s; add a peer that does",
                   buf_text(&missing));
    buf_free(&missing);
}

static bool save(const struct pull *pull, struct nodes *nodes, struct error *error)
{
    return pull->options.dry_run || nodes_save(nodes, error);
}

static bool visit_listed(struct pull *pull, struct nodes *nodes, struct error *error)
{
    struct peer_list peers = {0};
    if (!nodes_choose(nodes, &peers, error) || !save(pull, nodes, error)) {
        peer_list_free(&peers);
        return false;
    }
    bool chosen = true;
    for (int round = 1; peers.count; round++) {
        size_t first = pull->visit_count;
        run_round(pull, &peers, &nodes->groups);
        if (note_visits(nodes, pull, first) && round < MAX_ROUNDS)
            chosen = nodes_choose(nodes, &peers, error);
    }
    nodes_conclude(nodes);
    tell_failures(pull);
    warn_of_uncarried(nodes);
    /* A list that has just come is saved before it can expire or be cancelled. */
    return chosen && nodes_read_spool(nodes, error) && save(pull, nodes, error);
}

/* Visits the peers that are settled already, and learns nothing about listed nodes. */
static bool visit_settled(struct pull *pull, const struct config_peer *only, struct error *error)
{
    struct list_groups groups;
    struct peer_list peers = {0};
    if (!read_list_groups(pull, &groups, error) ||
        (!only && !nodes_peers(pull->config, pull->log, false, &peers, error)))
        return false;
    if (only)
        peer_list_add(&peers, only);
    run_round(pull, &peers, &groups);
    if (!pull->config->peer_count)
        tell_failures(pull);
    return true;
}

static bool visit_all(struct pull *pull, struct error *error)
{
    const struct config_peer *only = pull->options.series ? pull->options.series->only : NULL;
    if (pull->config->peer_count || only)
        return visit_settled(pull, only, error);
    struct nodes nodes;
    bool visited =
        nodes_open(&nodes, pull->config, pull->log, error) && visit_listed(pull, &nodes, error);
    nodes_close(&nodes);
    return visited;
}

bool peers_visit(struct pull *pull, struct error *error)
{
    /* Public files make way for articles.  A failure here comes again, and is told, at the last
     * sweep. */
    (void)(pull->options.dry_run || budget_sweep_if_cramped(pull->config, &(struct error){0}));
    pull->peers_tried = true;
    return names_council_find(pull, error) && visit_all(pull, error) &&
           names_council_catch_up(pull, error);
}

bool peers_prepare(struct pull *pull, struct error *error)
{
    struct list_groups groups;
    if (!read_list_groups(pull, &groups, error))
        return false;
    keep_list_groups(pull, &groups);
    return names_council_find(pull, error);
}

bool peers_reach(struct pull *pull, struct error *error)
{
    if (pull->peers_tried)
        return true;
    pull->peers_tried = true;
    return visit_settled(pull, NULL, error);
}
