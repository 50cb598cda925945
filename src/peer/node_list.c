#include "peer/node_list.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

/* The bounds of UN-RFC 0010 and 0064.  What goes past them is cut off, as clients do. */
enum { MAX_NAME = 64, MAX_DESCRIPTION = 200 };

/* The nodes that release 0.5.0 of the reference client starts from. */
#define BUILTIN_UPDATED "2026-10-17"
static const struct {
    const char *name, *address, *key;
} builtin[] = {
    {"unseenet-node1", "f6vnchi5p7ll4yn6yot6cz4ohzuxy3uhc3kztafuwn3zlyoup6tn64qd.onion",
     "ed25519:gh7y6uk2fe2zlzvai5qriq7m6jsgk57aoi3jfkhookv7v4pd7hka"},
    {"unseenet-node2", "ze4aqpjfyteij4tqaaztyujoj7wsjgbv4cliexljckdfp5eomkshfead.onion",
     "ed25519:bulo5resazfbqmewywp7djguxghmbixpiwr6fert4xgt4ymbqu4a"},
    {"unseenet-node3", "ics4bgvbghmag7aw7qp6ap44zjh5tyn2d5ilfo7p7cb4ov6ap5hus4ad.onion",
     "ed25519:ppdz4ubrcxwklyysv2x6qrmp5rbyahfbmpty6oqu7zkehswxwrya"},
    {"unseenet-node4", "mwmkpsteb4utkbvy26utmjl6l4hhd3lj3p5wfa64evszfutbp3yrqxyd.onion",
     "ed25519:qkuxmeeiq5tano23nvdf3nmng6o3rfgcxdrc6z2fhvsx474mh5tq"},
};

static char *clean_member(const json_t *object, const char *name, size_t max)
{
    struct buf clean = {0};
    text_add_line(&clean, text_head(text_trim(json_member_span(object, name)), max));
    char *text = span_dup(buf_span(&clean));
    buf_free(&clean);
    return text;
}

/* The entry's first onion address, else its first tls: one.  A test: address would let a list send
 * us somewhere past the proxy. */
static bool best_address(const json_t *entry, struct address *best)
{
    const json_t *others = json_object_get(entry, "addresses");
    bool found = false;
    for (size_t i = 0; i <= LIMIT_NODE_ADDRESSES; i++) {
        const json_t *text = i ? json_array_get(others, i - 1) : json_object_get(entry, "address");
        struct address address;
        struct error unreported;
        if (!json_is_string(text) ||
            !address_parse(span_trim(json_span(text)), &address, &unreported) ||
            address.kind == ADDRESS_TEST)
            continue;
        if (!found || (address.kind == ADDRESS_ONION && best->kind != ADDRESS_ONION))
            *best = address;
        found = true;
    }
    return found;
}

static bool same_node(const struct listed_node *a, const struct listed_node *b)
{
    return address_equal(&a->address, &b->address) ||
           (a->has_key && b->has_key && key_equal(&a->key, &b->key));
}

static void add_entry(struct node_list *list, const json_t *entry)
{
    const json_t *key = json_object_get(entry, "node_key");
    struct listed_node node = {.has_key = key && !json_is_null(key) &&
                                          (!json_is_string(key) || json_string_length(key))};
    if (!best_address(entry, &node.address) ||
        (node.has_key && !key_parse(json_span(key), &node.key)))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (same_node(&list->nodes[i], &node))
            return;

    /* Only addresses have a colon, so no name can pass for one. */
    node.name = clean_member(entry, "name", MAX_NAME);
    bool distinct = *node.name && !strchr(node.name, ':');
    for (size_t i = 0; i < list->count; i++)
        distinct = distinct && strcasecmp(node.name, list->nodes[i].name) != 0;
    if (!distinct) {
        free(node.name);
        node.name = mem_printf("%s", address_format(&node.address).text);
    }
    node.description = clean_member(entry, "description", MAX_DESCRIPTION);
    list->nodes = mem_grow(list->nodes, list->count, sizeof node);
    list->nodes[list->count++] = node;
}

bool node_list_from_json(struct node_list *list, const json_t *json, struct error *error)
{
    const json_t *entries = json_object_get(json, "nodes");
    if (json_number_value(json_object_get(json, "v")) != 1 || !json_is_array(entries))
        return error_set(error, EX_DATAERR, "it is not a node list of version 1");
    for (size_t i = 0; i < json_array_size(entries) && i < LIMIT_LISTED_NODES; i++)
        add_entry(list, json_array_get(entries, i));
    if (!list->count)
        return error_set(error, EX_DATAERR, "it lists no node with an onion: or tls: address");
    list->updated = clean_member(json, "updated", MAX_NAME);
    return true;
}

bool node_list_parse(struct node_list *list, struct span text, struct error *error)
{
    span_eat(&text, "\xef\xbb\xbf");
    json_error_t fault;
    json_t *json =
        json_loadb(text.data, text.len, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    bool parsed =
        json ? node_list_from_json(list, json, error)
             : error_set(error, EX_DATAERR, "it is not JSON (line %d: %s)", fault.line, fault.text);
    json_decref(json);
    return parsed;
}

void node_list_builtin(struct node_list *list)
{
    for (size_t i = 0; i < COUNT_OF(builtin); i++) {
        json_t *entry = mem_checked(json_pack("{ss ss ss}", "name", builtin[i].name, "address",
                                              builtin[i].address, "node_key", builtin[i].key));
        add_entry(list, entry);
        json_decref(entry);
    }
    list->updated = span_dup(SPAN(BUILTIN_UPDATED));
}

void node_list_free(struct node_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->nodes[i].name);
        free(list->nodes[i].description);
    }
    free(list->nodes);
    free(list->updated);
    *list = (struct node_list){0};
}

json_t *node_list_to_json(const struct node_list *list)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_node *node = &list->nodes[i];
        struct key_text key = key_format(&node->key);
        json_array_append_new(entries, json_pack("{ss ss ss? ss}", "name", node->name, "address",
                                                 address_format(&node->address).text, "node_key",
                                                 node->has_key ? key.text : NULL, "description",
                                                 node->description));
    }
    return mem_checked(json_pack("{si ss so}", "v", 1, "updated", list->updated, "nodes", entries));
}

const struct listed_node *node_list_find(const struct node_list *list,
                                         const struct address *address)
{
    for (size_t i = 0; i < list->count; i++)
        if (address_equal(&list->nodes[i].address, address))
            return &list->nodes[i];
    return NULL;
}

bool node_list_date(const struct node_list *list, int64_t *date)
{
    bool found = false;
    for (struct span rest = span_of(list->updated), word; !found && span_next_word(&rest, &word);) {
        char *midnight = mem_printf("%.*sT00:00:00Z", SPAN_ARG(span_head(word, 10)));
        found = clock_parse_iso(word, date) || clock_parse_iso(span_of(midnight), date);
        free(midnight);
    }
    return found;
}
