#include "ctl/ctl.h"

#include "base/clock.h"
#include "base/commands.h"
#include "ctl/output.h"
#include "peer/nodes.h"

#include <stdio.h>
#include <string.h>

struct list_source {
    const char *kind;
    const char *from; /* the Group ID or URL; NULL for the built-in list */
    struct clock_text date;
};

static struct list_source source_of(const struct nodes *nodes)
{
    const struct signed_list *posted = &nodes->signed_list;
    if (nodes_in_use(nodes) == &posted->list)
        return (struct list_source){"signed", posted->group.text, clock_format_iso(posted->date)};
    if (nodes_in_use(nodes) == &nodes->fetched)
        return (struct list_source){"fetched", nodes->config->bootstrap,
                                    clock_format_iso(nodes->fetched_at)};
    return (struct list_source){.kind = "builtin"};
}

static struct node_record record_of(const struct nodes *nodes, const struct listed_node *node)
{
    const struct node_record *record = nodes_record(nodes, &node->address);
    return record ? *record : (struct node_record){0};
}

static void print_json(const struct nodes *nodes)
{
    const struct node_list *list = nodes_in_use(nodes);
    json_t *entries = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_node *node = &list->nodes[i];
        struct node_record record = record_of(nodes, node);
        struct key_text key = key_format(&node->key);
        json_array_append_new(entries, json_pack("{ss ss ss? ss sb si}", "name", node->name,
                                                 "address", address_format(&node->address).text,
                                                 "key", node->has_key ? key.text : NULL,
                                                 "description", node->description, "chosen",
                                                 record.chosen, "failures", record.failures));
    }
    struct list_source source = source_of(nodes);
    const char *council = nodes->groups.council.text;
    output_json(json_pack("{ss ss? ss? ss ss? sb so}", "source", source.kind, "from", source.from,
                          "date", source.from ? source.date.text : NULL, "updated", list->updated,
                          "moved_to", *council ? council : NULL, "used", !nodes->config->peer_count,
                          "nodes", entries));
}

static void print_node(const struct listed_node *node, struct node_record record)
{
    printf("\n%s%s", node->name, record.chosen ? " (chosen)" : "");
    if (record.failures)
        printf(", failed %d %s, last at %s UTC", record.failures,
               record.failures == 1 ? "time" : "times in a row",
               clock_format_brief(record.failed_at).text);
    printf("\n    %s\n", address_format(&node->address).text);
    if (node->has_key)
        printf("    %s\n", key_format(&node->key).text);
    if (*node->description)
        printf("    %s\n", node->description);
}

static void print_text(const struct nodes *nodes)
{
    const struct node_list *list = nodes_in_use(nodes);
    struct list_source source = source_of(nodes);
    if (!source.from)
        printf("The built-in list");
    else
        printf("The list %s %s at %s", list == &nodes->fetched ? "fetched from" : "signed in",
               source.from, source.date.text);
    printf("%s%s.\n", *list->updated ? ", updated " : "", list->updated);

    const struct list_groups *groups = &nodes->groups;
    if (*groups->council.text)
        printf("%s has handed the list to the council %s%s.\n", groups->pinned.text,
               groups->council.text,
               source.from && strcmp(source.from, groups->successor.text) == 0
                   ? ""
                   : ", from which none has come yet");
    if (nodes->config->peer_count)
        printf("It is not used, since %s names peers.\n", nodes->config->path);
    for (size_t i = 0; i < list->count; i++)
        print_node(&list->nodes[i], record_of(nodes, &list->nodes[i]));
}

static bool refresh_list(struct nodes *nodes, struct error *error)
{
    if (nodes->config->bootstrap)
        return nodes_fetch(nodes, error) && nodes_save(nodes, error);
    log_notice(nodes->log,
               "bootstrap is builtin, so there is nothing to fetch; signed lists come with %s",
               commands_pull());
    return true;
}

static bool show(struct invocation *run, struct error *error)
{
    const bool *refresh = run->context;
    struct nodes nodes;
    bool done = nodes_open(&nodes, &run->config, &run->log, error) &&
                (!*refresh || refresh_list(&nodes, error));
    if (done)
        (run->json ? print_json : print_text)(&nodes);
    nodes_close(&nodes);
    return done;
}

int ctl_nodes(int argc, char **argv)
{
    bool refresh = false;
    const struct option_row options[] = {
        {"refresh", .flag = &refresh, .help = "first fetch the list at the bootstrap URL"}, {0}};
    const struct program program = {
        CTL_PROGRAM,
        "nodes",
        .summary = "Shows the node list in use, where it came from and which nodes are chosen.",
        .options = options,
        .has_json = true,
        .run = show};
    return options_run(&program, argc, argv, &refresh);
}
