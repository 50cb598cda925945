#include "unit.h"

#include "article/article.h"
#include "outbox/aliases.h"
#include "outbox/notices.h"
#include "outbox/outbox.h"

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

/* Also checks the last number given. */
static uint32_t count_notices(const char *state_dir, uint32_t high)
{
    struct error error;
    struct spool *spool = spool_open_to_read(state_dir, &error);
    ck_assert_uint_eq(mail_list_high(spool, MAIL_NOTICES), high);
    uint32_t count = mail_list_count(spool, MAIL_NOTICES);
    ck_assert(spool_close(spool, &error));
    return count;
}

START_TEST(only_the_newest_thousand_notices_stay_beside_the_refusals)
{
    char *state_dir = unit_folder();
    struct error error;
    refuse(state_dir, add(state_dir, "one"));
    struct spool *spool = spool_open_to_write(state_dir, 1 << 20, &error);
    for (int i = 0; i < 1005; i++) {
        struct notice notice = {0};
        buf_printf(&notice.key, "removed %d", i);
        notices_add(spool, &notice);
        notices_add(spool, &notice);
        notices_release(&notice);
    }
    struct mail mail;
    ck_assert(mail_seek(spool, MAIL_NOTICES, 0, false, &mail) && mail.number == 1);
    ck_assert(mail_seek(spool, MAIL_NOTICES, 2, false, &mail) && mail.number == 7);
    ck_assert(spool_close(spool, &error));
    ck_assert_uint_eq(count_notices(state_dir, 1006), 1001);
    free(state_dir);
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
    refuse(state_dir, 2);
    ck_assert_uint_eq(count_notices(state_dir, 2), 1);
    free(state_dir);
}

START_TEST(notices_come_in_the_order_of_refusal)
{
    char *state_dir = unit_folder();
    struct error error;
    add(state_dir, "one");
    add(state_dir, "two");
    add(state_dir, "three");
    refuse(state_dir, 3);
    refuse(state_dir, 1);
    ck_assert_uint_eq(count_notices(state_dir, 2), 2);
    struct spool *spool = spool_open_to_read(state_dir, &error);
    struct mail first;
    struct article notice;
    ck_assert(mail_seek(spool, MAIL_NOTICES, 0, false, &first));
    ck_assert(verdict_ok(article_split(mail_opened(spool, &first.id), &notice)));
    assert_span(notice.subject, "Not posted: three");
    ck_assert(span_starts(notice.body, "Draft 3 was refused: no way\r\n"));
    ck_assert(spool_close(spool, &error));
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
    tcase_add_test(tests, only_the_newest_thousand_notices_stay_beside_the_refusals);
    tcase_add_test(tests, notices_come_in_the_order_of_refusal);
    tcase_add_test(tests, aliases_are_kept_newest_first);
}
