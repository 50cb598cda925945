/* Which listed nodes a run talks to. */
#include "peer/nodes.h"

#include "base/clock.h"
#include "net/tor.h"

#include <sodium.h>

enum { NODES_KEPT = 2, FAILURES_FORGIVEN = 2 };
#define LIST_LIFETIME (7 * DAY)
#define CARRIES_LIFETIME (30 * DAY)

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

/* Within a run a node that is not reached has failed, and perhaps in the silent runs before too.
 * Other nodes are then tried, and if one answers, that settles that we are not offline. */
static int failures_of(const struct nodes *nodes, const struct node_record *record)
{
    if (!record || !record->unreached)
        return record ? record->failures : 0;
    return record->failures + 1 + (nodes->silent_runs > 0 ? nodes->silent_runs : 0);
}

static bool failed_last_time(const struct nodes *nodes, const struct node_record *record)
{
    return failures_of(nodes, record) > 0;
}

/* Only a node that has served us has a cursor worth waiting for. */
static bool keeps_failing(const struct nodes *nodes, const struct node_record *record)
{
    return record && failures_of(nodes, record) > (record->trusted ? FAILURES_FORGIVEN : 0);
}

static bool within_reach(const struct nodes *nodes, const struct listed_node *node)
{
    const struct endpoint *at = &node->address.at;
    return !address_is_onion(at) || (*nodes->config->route.proxy.host && !tor_name_is_mistyped(at));
}

/* One run cannot try all of a long list, so several runs without any answer count as having. */
static bool holds_for_all(const struct nodes *nodes, const struct node_list *list,
                          bool (*holds)(const struct nodes *, const struct node_record *))
{
    if (nodes->silent_runs > FAILURES_FORGIVEN && nodes->choices && !nodes->any_answered)
        return true;
    for (size_t i = 0; i < list->count; i++)
        if (within_reach(nodes, &list->nodes[i]) &&
            !holds(nodes, nodes_record(nodes, &list->nodes[i].address)))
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

static bool knows_carries(const struct node_record *record)
{
    return record && (record->chosen || clock_now() - record->carries_at <= CARRIES_LIFETIME);
}

/* A node that has not told us lately is hoped to carry everything, so that it gets tried. */
static enum coverage coverage_of(const struct nodes *nodes, const struct node_record *record,
                                 struct span pattern)
{
    if (!knows_carries(record))
        return COVERS_ALL;
    return carries_coverage(&record->carries, span_of(nodes->config->groups), pattern);
}

/* What speaks for a node, the weightiest first.  In each, less is better. */
struct merit {
    bool failing;
    int gaps;     /* in what it and the other chosen node carry of our groups */
    bool useless; /* it has none of them */
    int64_t rank;
};

static bool is_better(struct merit a, struct merit b)
{
    if (a.failing != b.failing)
        return b.failing;
    if (a.gaps != b.gaps)
        return a.gaps < b.gaps;
    return a.useless != b.useless ? b.useless : a.rank < b.rank;
}

static bool is_kept(const struct nodes *nodes, const struct node_record *record)
{
    return record && record->chosen && !keeps_failing(nodes, record);
}

/* Our own nodes, then any with a clean record, at random so that leaves spread out, then the one
 * whose failure lies furthest back. */
static int64_t rank(const struct nodes *nodes, const struct node_record *record)
{
    enum { SPREAD = 1 << 20 };
    if (record && is_kept(nodes, record))
        return INT64_MIN + failures_of(nodes, record);
    if (!record || !failed_last_time(nodes, record))
        return INT64_MIN + SPREAD + randombytes_uniform(SPREAD);
    return 2 * (record->unreached ? clock_now() : record->failed_at) + record->chosen;
}

/* Without another node, gaps are not weighed: they are the second node's to fill. */
static struct merit merit_of(const struct nodes *nodes, const struct listed_node *node,
                             const struct listed_node *other)
{
    const struct node_record *record = nodes_record(nodes, &node->address);
    const struct node_record *others = other ? nodes_record(nodes, &other->address) : NULL;
    struct merit merit = {.useless = true, .rank = rank(nodes, record)};
    /* After a day, one that failed gets another chance if it alone can fill a gap. */
    merit.failing = record && !is_kept(nodes, record) && failed_last_time(nodes, record) &&
                    (record->tried || clock_now() - record->failed_at < DAY);
    for (struct span rest = span_of(nodes->config->groups), pattern;
         span_next_field(&rest, ',', &pattern);) {
        if (span_starts(pattern, "!"))
            continue;
        enum coverage own = coverage_of(nodes, record, pattern);
        enum coverage beside = coverage_of(nodes, others, pattern);
        enum coverage best = own > beside ? own : beside;
        merit.gaps += (best < COVERS_ALL) + 2 * (best < COVERS_PART);
        merit.useless = merit.useless && own == COVERS_NOTHING;
    }
    return merit;
}

/* The best node of list to go with other, which may be NULL; NULL if there is none. */
static const struct listed_node *pick(const struct nodes *nodes, const struct node_list *list,
                                      const struct listed_node *other)
{
    const struct listed_node *best = NULL;
    struct merit best_merit = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_node *node = &list->nodes[i];
        if (!within_reach(nodes, node) || (other && address_equal(&node->address, &other->address)))
            continue;
        struct merit merit = merit_of(nodes, node, other);
        if (!best || is_better(merit, best_merit)) {
            best = node;
            best_merit = merit;
        }
    }
    return best;
}

static void pick_pair(const struct nodes *nodes, const struct listed_node *pair[NODES_KEPT])
{
    /* A signed list whose nodes are all gone could never bring us its own successor, so then the
     * second node comes from the next best list. */
    const struct node_list *list = nodes_in_use(nodes), *reserve = list;
    if (holds_for_all(nodes, list, keeps_failing))
        reserve = nodes->fetched.count ? &nodes->fetched : &nodes->builtin;
    pair[0] = pick(nodes, list, NULL);
    pair[1] = pick(nodes, reserve, pair[0]);
    if (!pair[1])
        pair[1] = pick(nodes, list, pair[0]);
    if (!pair[0] || !pair[1])
        return;
    const struct listed_node *rival = pick(nodes, list, pair[1]);
    if (rival && merit_of(nodes, rival, pair[1]).gaps < merit_of(nodes, pair[0], pair[1]).gaps)
        pair[0] = rival;
}

static void add_peer(const struct nodes *nodes, const struct listed_node *node,
                     struct peer_list *peers)
{
    peer_list_add(peers, &(struct config_peer){.name = node->name,
                                               .address = node->address,
                                               .has_key = node->has_key,
                                               .key = node->key,
                                               .groups = nodes->config->groups,
                                               .route = nodes->config->route,
                                               .listed = true});
}

bool nodes_choose(struct nodes *nodes, struct peer_list *peers, struct error *error)
{
    if (fetch_is_due(nodes) && !nodes_fetch(nodes, error))
        log_notice(nodes->log, "%s; using the %s node list", error->text,
                   nodes_in_use(nodes) == &nodes->builtin ? "built-in" : "saved");
    const struct listed_node *pair[NODES_KEPT];
    pick_pair(nodes, pair);
    if (!pair[0] && !pair[1] && *nodes->config->route.proxy.host)
        return error_set(error, EX_CONFIG,
                         "cannot reach any listed node: their onion names are mistyped");
    if (!pair[0] && !pair[1])
        return error_set(error, EX_CONFIG,
                         "cannot reach any listed node: they are onion services, and proxy is none "
                         "in %s",
                         nodes->config->path);

    for (size_t i = 0; i < nodes->record_count; i++)
        nodes->records[i].chosen = false;
    for (size_t i = 0; i < NODES_KEPT; i++) {
        if (!pair[i])
            continue;
        struct node_record *record = make_record(nodes, &pair[i]->address);
        if (!record->tried)
            add_peer(nodes, pair[i], peers);
        record->chosen = record->tried = true;
        record->chosen_at_first = record->chosen_at_first || !nodes->choices;
    }
    nodes->choices++;
    return true;
}

static void count_failure(struct node_record *record)
{
    record->failures++;
    record->failed_at = clock_now();
}

void nodes_note(struct nodes *nodes, const struct config_peer *peer, enum peer_failure failure)
{
    struct node_record *record = make_record(nodes, &peer->address);
    record->unreached = failure == PEER_UNREACHABLE;
    if (record->unreached)
        return;
    /* The silence before was our own, if one of the nodes that we keep to answers again. */
    if (record->chosen_at_first)
        nodes->silent_runs = 0;
    nodes->any_answered = true;
    if (failure)
        count_failure(record);
    else
        record->failed_at = record->failures = 0;
    if (failure == PEER_NO_FAILURE || failure == PEER_WRONG_KEY)
        record->trusted = !failure;
}

void nodes_note_carries(struct nodes *nodes, const struct config_peer *peer,
                        const struct carries *carries)
{
    struct node_record *record = make_record(nodes, &peer->address);
    json_t *information = carries_to_json(carries);
    carries_free(&record->carries);
    carries_from_json(&record->carries, information);
    json_decref(information);
    /* The day alone, so that the file is not written anew in every run. */
    record->carries_at = clock_now() / DAY * DAY;
}

void nodes_conclude(struct nodes *nodes)
{
    bool any_unreached = false;
    for (size_t i = 0; i < nodes->record_count; i++) {
        struct node_record *record = &nodes->records[i];
        any_unreached = any_unreached || record->unreached;
        if (!nodes->any_answered)
            record->chosen = record->chosen_at_first;
        else if (record->unreached)
            count_failure(record);
        record->unreached = false;
    }
    if (nodes->any_answered)
        nodes->silent_runs = 0;
    else if (any_unreached && nodes->silent_runs <= FAILURES_FORGIVEN)
        nodes->silent_runs++;
}

void nodes_add_covered(const struct nodes *nodes, enum coverage coverage, struct buf *patterns)
{
    for (struct span rest = span_of(nodes->config->groups), pattern;
         span_next_field(&rest, ',', &pattern);) {
        int best = -1;
        for (size_t i = 0; i < nodes->record_count; i++) {
            const struct node_record *record = &nodes->records[i];
            int own = record->chosen ? (int)coverage_of(nodes, record, pattern) : -1;
            best = own > best ? own : best;
        }
        if (best == (int)coverage)
            buf_printf(patterns, "%s%.*s", patterns->len ? ", " : "", SPAN_ARG(pattern));
    }
}

bool nodes_peers(const struct config *config, const struct log *log, bool save,
                 struct peer_list *peers, struct error *error)
{
    for (size_t i = 0; i < config->peer_count; i++)
        peer_list_add(peers, &config->peers[i]);
    if (config->peer_count)
        return true;
    struct nodes nodes;
    bool chosen = nodes_open(&nodes, config, log, error) && nodes_choose(&nodes, peers, error) &&
                  (!save || nodes_save(&nodes, error));
    nodes_close(&nodes);
    return chosen;
}

enum prospect { PROSPECT_CHOSEN, PROSPECT_CARRIES, PROSPECT_UNKNOWN, PROSPECT_NONE };

static enum prospect prospect_of(const struct nodes *nodes, const struct listed_node *node,
                                 struct span group)
{
    const struct node_record *record = nodes_record(nodes, &node->address);
    if (!within_reach(nodes, node))
        return PROSPECT_NONE;
    if (!knows_carries(record))
        return PROSPECT_UNKNOWN;
    if (!carries_group(&record->carries, group))
        return PROSPECT_NONE;
    return record->chosen     ? PROSPECT_CHOSEN
           : record->failures ? PROSPECT_UNKNOWN
                              : PROSPECT_CARRIES;
}

static void add_prospects(const struct nodes *nodes, struct span group, enum prospect prospect,
                          struct peer_list *peers)
{
    enum { MOST_TRIED = 6 };
    const struct node_list *list = nodes_in_use(nodes);
    size_t start = randombytes_uniform((uint32_t)list->count);
    for (size_t i = 0; i < list->count && peers->count < MOST_TRIED; i++) {
        const struct listed_node *node = &list->nodes[(start + i) % list->count];
        if (prospect_of(nodes, node, group) == prospect)
            add_peer(nodes, node, peers);
    }
}

bool nodes_for_group(const struct config *config, const struct log *log, struct span group,
                     struct peer_list *peers, size_t *likely, struct error *error)
{
    struct nodes nodes;
    bool opened = nodes_open(&nodes, config, log, error);
    if (opened) {
        add_prospects(&nodes, group, PROSPECT_CHOSEN, peers);
        add_prospects(&nodes, group, PROSPECT_CARRIES, peers);
        *likely = peers->count;
        add_prospects(&nodes, group, PROSPECT_UNKNOWN, peers);
    }
    nodes_close(&nodes);
    return opened;
}
