#include "unit.h"

#include "net/transfer.h"
#include "peer/carries.h"
#include "peer/node_list.h"

#define ONION "abcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrstuvwx.onion"

static const char *const carried[][3] = {
    /* the node's information, what we ask for, what it lacks */
    {"{}", "dk.*", ""},
    {"nonsense", "dk.*", ""},
    {"{\"carries\":{\"groups\":[\"*\"]}}", "*,dk.*,a?c@*", ""},
    {"{\"carries\":{\"groups\":[\"alt.*\"]}}", "*,!ripe@*", ""},
    {"{\"carries\":{\"groups\":[\"alt.*\"]}}", "dk.*,alt.test@*,comp.c@*", "dk.*, comp.c@*"},
    {"{\"carries\":{\"groups\":[\"dk.snak\"]}}", "dk.*,*@abcdefghijklmnop", ""},
    {"{\"carries\":{\"groups\":[\"dk.*\"]}}", "*.snak@*", ""},
    {"{\"carries\":{\"groups\":[\"*\",\"!dk.p.*\"]}}", "dk.*,dk.p.eu@*", "dk.p.eu@*"},
    {"{\"carries\":{\"groups\":[]}}", "dk.*,unseenet.nodes@ph5fc5hop5232qsz", "dk.*"},
    {"{\"carries\":{\"groups\":[\"alt.*\"]}}", "feed@abcdefghijklmnop,feed@*", ""},
    {"{\"carries\":{\"groups\":[\"*\"],\"key_bound\":\"none\"}}", "dk.*,feed@*", "feed@*"},
    {"{\"policy\":{\"excludes\":\"dk.x@*\"}}", "dk.*,dk.x@*", "dk.x@*"},
};

START_TEST(patterns_that_a_node_has_nothing_for_are_named)
{
    struct carries carries = {0};
    struct buf missing = {0};
    json_t *information = json_loads(carried[_i][0], JSON_DECODE_INT_AS_REAL, NULL);
    carries_from_json(&carries, information);
    json_decref(information);
    ck_assert(carries_wildmat(&carries, span_of(carried[_i][1]), &missing) == !*carried[_i][2]);
    assert_span(buf_span(&missing), carried[_i][2]);
    buf_free(&missing);
    carries_free(&carries);
}
END_TEST

START_TEST(a_list_prefers_onions_and_keeps_names_apart)
{
    struct node_list list = {0};
    struct error error;
    ck_assert(node_list_parse(&list,
                              SPAN("{\"v\":1,\"updated\":\"council 4 day 1970-01-02\",\"nodes\":["
                                   "{\"name\":\"a\",\"address\":\"tls:a\",\"addresses\":[7,\"" ONION
                                   "\"]},"
                                   "{\"name\":\"A\",\"address\":\"tls:b\",\"node_key\":\"\"}]}"),
                              &error));
    ck_assert_uint_eq(list.count, 2);
    ck_assert_str_eq(list.nodes[0].address.at.host, ONION);
    ck_assert_str_eq(list.nodes[1].name, "tls:b:563");
    int64_t date;
    ck_assert(node_list_date(&list, &date));
    ck_assert_int_eq(date, 86400);
    node_list_free(&list);
}
END_TEST

/* Every dial and fetch starts here.  Opening alone sends nothing. */
START_TEST(no_transfer_to_an_onion_opens_without_a_proxy)
{
    const struct route direct = {.timeout = 1};
    const struct endpoint onion = {"www." ONION, 80};
    struct transfer transfer = {0};
    struct error error;
    ck_assert(!transfer_open(&transfer, &onion, &direct, &error));
    ck_assert_int_eq(error.status, EX_CONFIG);
    transfer_close(&transfer);
}
END_TEST

UNIT_CASE(nodes)
{
    tcase_add_test(tests, no_transfer_to_an_onion_opens_without_a_proxy);
    tcase_add_loop_test(tests, patterns_that_a_node_has_nothing_for_are_named, 0,
                        sizeof carried / sizeof *carried);
    tcase_add_test(tests, a_list_prefers_onions_and_keeps_names_apart);
}
