#include "unit.h"

#include "outbox/aliases.h"
#include "outbox/notices.h"

#include <stdio.h>

static uint32_t add(const char *state_dir, const char *text)
{
    struct queued draft = {0};
    buf_printf(&draft.text, "Newsgroups: a@b\r\nSubject: \r\n\r\n%s\r\n", text);
    uint32_t number;
    struct error error;
    ck_assert(outbox_add(state_dir, &draft, false, &number, &error));
    queued_free(&draft);
    return number;
}

static struct outbox_item refuse(const char *state_dir, uint32_t number)
{
    struct outbox_list list;
    struct queued queued;
    struct error error;
    ck_assert(outbox_list(state_dir, &list, &error));
    struct outbox_item item = *outbox_find(&list, number);
    ck_assert(outbox_take(state_dir, &item, &error));
    ck_assert_int_eq(outbox_load(state_dir, &item, &queued, &error), FILE_READ);
    queued_note(&queued, SPAN("no\nway"));
    ck_assert(outbox_refuse(state_dir, &item, &queued, &error));
    queued_free(&queued);
    outbox_list_free(&list);
    return item;
}

START_TEST(numbers_are_never_given_twice)
{
    char *state_dir = unit_folder();
    struct error error;
    ck_assert_uint_eq(add(state_dir, "one"), 1);
    ck_assert_uint_eq(add(state_dir, "one"), 1);
    struct outbox_item item = refuse(state_dir, 1);
    ck_assert(outbox_remove(state_dir, &item, &error));
    ck_assert_uint_eq(add(state_dir, "one"), 2);
    ck_assert_uint_eq(refuse(state_dir, 2).tag, 2);
    free(state_dir);
}

START_TEST(notices_come_in_the_order_of_refusal)
{
    char *state_dir = unit_folder();
    struct notices notices;
    struct notice notice;
    struct error error;
    add(state_dir, "one");
    add(state_dir, "two");
    add(state_dir, "three");
    refuse(state_dir, 3);
    refuse(state_dir, 1);
    ck_assert(notices_list(state_dir, &notices, &error));
    ck_assert_uint_eq(notices.count, 2);
    ck_assert_int_eq(notices_load(state_dir, &notices.items[0], &notice, &error), FILE_READ);
    assert_span(buf_span(&notice.subject), "Not posted: three");
    ck_assert(span_starts(buf_span(&notice.body), "Draft 3 was refused: no way\r\n"));
    notices_release(&notice);
    notices_free(&notices);
    free(state_dir);
}

START_TEST(aliases_are_kept_newest_first)
{
    char *state_dir = unit_folder(), address[16];
    struct aliases aliases;
    struct error error;
    ck_assert(aliases_load(state_dir, &aliases, &error));
    for (int i = 0; i <= ALIASES_KEPT; i++) {
        snprintf(address, sizeof address, "%d@x", i);
        ck_assert(aliases_add(&aliases, span_of(address)));
    }
    ck_assert(aliases_add(&aliases, SPAN("5@x")));
    ck_assert(!aliases_add(&aliases, SPAN("5@x")));
    ck_assert(!aliases_add(&aliases, SPAN("a@x>\r\nB: c")));
    ck_assert(aliases_save(state_dir, &aliases, &error));
    ck_assert(aliases_load(state_dir, &aliases, &error));
    ck_assert_str_eq(aliases.addresses[0], "5@x");
    ck_assert_str_eq(aliases.addresses[ALIASES_KEPT - 1], "1@x");
    free(state_dir);
}

UNIT_CASE(outbox)
{
    tcase_add_test(tests, numbers_are_never_given_twice);
    tcase_add_test(tests, notices_come_in_the_order_of_refusal);
    tcase_add_test(tests, aliases_are_kept_newest_first);
}
