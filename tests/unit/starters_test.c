#include "unit.h"

#include "catalog/starters.h"

#include <stdio.h>

#define HELP "unseenet.help@ph5fc5hop5232qsz"
#define TALK "dk.snak@aaaaaaaaaaaaaaaa"

/* Nobody can sign for the starter groups, so no end-to-end test can hold one. */
static const struct {
    const char *subscription, *expected; /* the value under which TALK is subscribed to */
} cases[] = {
    {NULL, "local.timeline " HELP " "},
    {"", "local.timeline " TALK " " HELP " "},
    {CHOICES_IMPORTED, "local.timeline " TALK " "},
};

START_TEST(starters_give_way_to_imported_subscriptions)
{
    static const char *const listed[] = {TALK, "unseenet.help@aaaaaaaaaaaaaaaa", HELP,
                                         "local.timeline"};
    struct catalog catalog = {0};
    struct group_summaries groups = {mem_alloc(COUNT_OF(listed), sizeof *groups.items), 0};
    for (; groups.count < COUNT_OF(listed); groups.count++)
        snprintf(groups.items[groups.count].id.text, GROUP_ID_MAX, "%s", listed[groups.count]);
    catalog.choices.file = json_object();
    if (cases[_i].subscription)
        choices_set(&catalog.choices, CHOICE_SUBSCRIBED, TALK, span_of(cases[_i].subscription));

    starters_narrow(&catalog, &groups);
    struct buf names = {0};
    for (size_t i = 0; i < groups.count; i++)
        buf_printf(&names, "%s ", groups.items[i].id.text);
    assert_span(buf_span(&names), cases[_i].expected);
    buf_free(&names);
    catalog_free(&groups);
    catalog_close(&catalog);
}
END_TEST

UNIT_CASE(starters)
{
    tcase_add_loop_test(tests, starters_give_way_to_imported_subscriptions, 0, COUNT_OF(cases));
}
