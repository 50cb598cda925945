/* Which listed nodes a run talks to. */
#include "peer/nodes.h"

#include "base/clock.h"

#include <sodium.h>

enum { NODES_KEPT = 2, FAILURES_FORGIVEN = 2 };
#define LIST_LIFETIME (7 * DAY)

struct node_record *nodes_record(const struct nodes *nodes, const struct address *address)
{
    for (size_t i = 0; i < nodes->record_count; i++)
        if (address_equal(&nodes->records[i].address, address))
            return &nodes->records[i];
    return NULL;
}

static struct node_record *make_record(struct nodes *nodes, const struct address *address)
{
    struct node_record *record = nodes_record(nodes, address);
    if (record)
        return record;
    nodes->records = mem_grow(nodes->records, nodes->record_count, sizeof *record);
    record = &nodes->records[nodes->record_count++];
    *record = (struct node_record){.address = *address};
    return record;
}

static bool failed_last_time(const struct node_record *record)
{
    return record && record->failures;
}

/* Only a node that has served us has a cursor worth waiting for. */
static bool keeps_failing(const struct node_record *record)
{
    return record && record->failures > (record->trusted ? FAILURES_FORGIVEN : 0);
}

static bool within_reach(const struct nodes *nodes, const struct listed_node *node)
{
    return *nodes->config->route.proxy.host || !address_is_onion(&node->address.at);
}

static bool holds_for_all(const struct nodes *nodes, const struct node_list *list,
                          bool (*holds)(const struct node_record *record))
{
    for (size_t i = 0; i < list->count; i++)
        if (within_reach(nodes, &list->nodes[i]) &&
            !holds(nodes_record(nodes, &list->nodes[i].address)))
            return false;
    return true;
}

static bool fetch_is_due(const struct nodes *nodes)
{
    const struct node_list *list = nodes_in_use(nodes);
    if (!nodes->config->bootstrap || nodes->fetch_tried)
        return false;
    int64_t age = clock_now() - nodes->fetched_at;
    return list == &nodes->builtin || holds_for_all(nodes, list, failed_last_time) ||
           (list == &nodes->fetched && (age >= LIST_LIFETIME || age <= -LIST_LIFETIME));
}

/* The lower the better: our own nodes, then any with a clean record, at random so that leaves
 * spread out, then the one whose failure lies furthest back. */
static int64_t rank(const struct node_record *record)
{
    enum { SPREAD = 1 << 20 };
    if (record && record->chosen && !keeps_failing(record))
        return INT64_MIN + record->failures;
    if (!failed_last_time(record))
        return INT64_MIN + SPREAD + randombytes_uniform(SPREAD);
    return 2 * record->failed_at + record->chosen;
}

/* The best node of list, other than taken; NULL if there is none. */
static const struct listed_node *pick(const struct nodes *nodes, const struct node_list *list,
                                      const struct listed_node *taken)
{
    const struct listed_node *best = NULL;
    int64_t best_rank = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_node *node = &list->nodes[i];
        if (!within_reach(nodes, node) || (taken && address_equal(&node->address, &taken->address)))
            continue;
        int64_t node_rank = rank(nodes_record(nodes, &node->address));
        if (!best || node_rank < best_rank) {
            best = node;
            best_rank = node_rank;
        }
    }
    return best;
}

static void add_peer(struct config *config, const struct listed_node *node)
{
    config->peers[config->peer_count++] = (struct config_peer){
        .name = config_own(config, mem_printf("%s", node->name)),
        .address = node->address,
        .has_key = node->has_key,
        .key = node->key,
        .groups = config->groups,
        .route = config->route,
        .listed = true,
    };
}

bool nodes_choose(struct nodes *nodes, struct error *error)
{
    struct config *config = nodes->config;
    if (fetch_is_due(nodes) && !nodes_fetch(nodes, error))
        log_notice(nodes->log, "%s; using the %s node list", error->text,
                   nodes_in_use(nodes) == &nodes->builtin ? "built-in" : "saved");

    /* A signed list whose nodes are all gone could never bring us its own successor, so then the
     * second node comes from the next best list. */
    const struct node_list *list = nodes_in_use(nodes), *reserve = list;
    if (holds_for_all(nodes, list, keeps_failing))
        reserve = nodes->fetched.count ? &nodes->fetched : &nodes->builtin;
    const struct listed_node *picked[NODES_KEPT] = {pick(nodes, list, NULL)};
    picked[1] = pick(nodes, reserve, picked[0]);
    if (!picked[1])
        picked[1] = pick(nodes, list, picked[0]);
    if (!picked[0] && !picked[1])
        return error_set(error, EX_CONFIG,
                         "cannot reach any listed node: they are onion services, and proxy is none "
                         "in %s",
                         config->path);

    for (size_t i = 0; i < nodes->record_count; i++)
        nodes->records[i].chosen = false;
    config->peers = mem_resize(config->peers, NODES_KEPT, sizeof *config->peers);
    config->peer_count = 0;
    for (size_t i = 0; i < NODES_KEPT; i++) {
        if (!picked[i])
            continue;
        struct node_record *record = make_record(nodes, &picked[i]->address);
        if (!record->tried)
            add_peer(config, picked[i]);
        record->chosen = record->tried = true;
    }
    return true;
}

void nodes_note(struct nodes *nodes, const struct config_peer *peer, enum peer_failure failure)
{
    struct node_record *record = make_record(nodes, &peer->address);
    record->failures = failure ? record->failures + 1 : 0;
    record->failed_at = failure ? clock_now() : 0;
    if (failure == PEER_NO_FAILURE || failure == PEER_WRONG_KEY)
        record->trusted = !failure;
}

bool nodes_supply_peers(struct config *config, const struct log *log, bool save,
                        struct error *error)
{
    if (config->peer_count)
        return true;
    struct nodes nodes;
    bool supplied = nodes_open(&nodes, config, log, error) && nodes_choose(&nodes, error) &&
                    (!save || nodes_save(&nodes, error));
    nodes_close(&nodes);
    return supplied;
}
