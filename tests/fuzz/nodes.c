/* The JSON that tells of nodes: a list of them, or what one says that it carries. */
#include "fuzz.h"

#include "peer/carries.h"
#include "peer/node_list.h"

static void require_round_trip(const struct node_list *list)
{
    struct node_list again = {0};
    struct error error;
    json_t *json = node_list_to_json(list);
    FUZZ_REQUIRE(node_list_from_json(&again, json, &error) && again.count == list->count);
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_node *node = &list->nodes[i];
        FUZZ_REQUIRE(node->address.kind != ADDRESS_TEST);
        FUZZ_REQUIRE(fuzz_is_clean_line(span_of(node->name)));
        FUZZ_REQUIRE(fuzz_is_clean_line(span_of(node->description)));
        FUZZ_REQUIRE(node_list_find(&again, &node->address) == &again.nodes[i]);
        FUZZ_REQUIRE(node->has_key == again.nodes[i].has_key);
        FUZZ_REQUIRE(!node->has_key || key_equal(&node->key, &again.nodes[i].key));
    }
    json_decref(json);
    node_list_free(&again);
}

void fuzz_nodes(struct span input)
{
    struct node_list list = {0};
    struct carries carries = {0};
    struct buf missing = {0};
    struct error error;
    int64_t date;
    bool parsed = node_list_parse(&list, input, &error);
    FUZZ_REQUIRE(parsed == (list.count > 0));
    if (parsed) {
        node_list_date(&list, &date);
        require_round_trip(&list);
    }
    node_list_free(&list);

    json_t *information = json_loadb(input.data, input.len, JSON_DECODE_INT_AS_REAL, NULL);
    carries_from_json(&carries, information);
    json_decref(information);
    bool carried = carries_wildmat(&carries, SPAN("dk.*,comp.lang.c@*"), &missing);
    FUZZ_REQUIRE(carried == !missing.len);
    carries_group(&carries, SPAN("dk.snak@3ddbjtu35xw3l5o7"));
    carries_free(&carries);
    buf_free(&missing);
}
