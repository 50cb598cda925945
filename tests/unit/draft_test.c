#include "unit.h"

#include "article/build.h"
#include "article/canonical.h"
#include "draft/keywords.h"
#include "guard/own_address.h"
#include "guard/undo.h"
#include "mime/flowed.h"

struct change {
    const char *before, *after;
};

static void assert_changes(void (*change)(struct buf *text), const struct change *row)
{
    struct buf text = {0};
    buf_add_text(&text, row->before);
    change(&text);
    assert_span(buf_span(&text), row->after);
    buf_free(&text);
}

static const struct {
    const char *written, *before, *after;
} subjects[] = {
    {"", "Re: [pinned] Hej [edited]", "Re: Hej"},
    {"", "Nyt (was: [pinned] Hej [edited])", "Nyt (was: Hej)"},
    {"", "Re: [pinned] [no subject] hej med dig", "Re: hej med dig"},
    {"", "[PATCH] [pinned]", "[PATCH] [pinned]"},
    {"", "Why do [chat] and [edited] show?", "Why do [chat] and [edited] show?"},
    {"Bug: [chat] x [edited]", "Re: [pinned] Bug: [chat] x [edited] [edited]",
     "Re: Bug: [chat] x [edited]"},
    {"Re: Hej", "Solved [pinned] Hej [edited] at last", "Solved Hej at last"},
    {"pin", "Re: [pinned] pin", "Re: pin"},
};

START_TEST(marks_are_removed)
{
    struct buf subject = {0};
    buf_add_text(&subject, subjects[_i].before);
    undo_marks(&subject, span_of(subjects[_i].written));
    assert_span(buf_span(&subject), subjects[_i].after);
    buf_free(&subject);
}

static const struct change footers[] = {
    {"a\n\n-- unseen --\n| 1\n| 2\n", "a\n"},
    {"> a\n> \n> -- unseen --\n> | 1\n\n| mine |\n", "> a\n\n| mine |\n"},
    {" Bo> a\n Bo>\n Bo> -- unseen --\n Bo>| 1\nb\n", " Bo> a\nb\n"},
    {"> -- unseen --\n| mine\n", "| mine\n"},
    {"it ends in -- unseen --\n| a\n", "it ends in -- unseen --\n| a\n"},
    {"-- unseen --\n-- unseen --\n", ""},
};

START_TEST(footers_are_removed)
{
    assert_changes(undo_footers, &footers[_i]);
}

static void hide_address(struct buf *text)
{
    static const struct aliases aliases = {{"bo@a.org"}};
    own_address_hide(text, &(struct own_address){&aliases, "X", .answers_own_post = true});
}

static const struct change addresses[] = {
    {"\"Bo~dvi6\" <BO@A.org>, Bo~dvi6\n<bo@a.org>", "\"Bo~dvi6\" <X>, Bo~dvi6\n<X>"},
    {"bo@a.org (Bo~dvi6) and Bo~dvi6 [mailto:bo@a.org]", "X (Bo~dvi6) and Bo~dvi6 [mailto:X]"},
    {"Am Montag schrieb bo@a.org:", "Am Montag schrieb X:"},
    {"[bo@a.org: Hej]", "[X: Hej]"},
    {"I wrote from <bo@a.org>. Bo~dvi6 bo@a.org", "I wrote from <bo@a.org>. Bo~dvi6 bo@a.org"},
    {"> jumbo@a.org bo@a.org.uk bo@a.organ", "> jumbo@a.org bo@a.org.uk bo@a.organ"},
    {"> not-bo@a.org x.bo@a.org _bo@a.org_ ...bo@a.org", "> not-bo@a.org x.bo@a.org _X_ ...X"},
};

START_TEST(an_address_is_hidden)
{
    assert_changes(hide_address, &addresses[_i]);
}

static const struct {
    const char *text, *joined;
    bool delete_space;
} flowed[] = {
    {"a \nb\n\n >c\n", "a b\n\n>c\n", false},
    {">> a \n> b \n> c\n>\n", ">> a \n> b c\n>\n", false},
    {"日 \n本 \n-- \nd \n", "日本\n-- \nd\n", true},
};

START_TEST(flowed_lines_are_joined)
{
    struct buf out = {0};
    flowed_add_joined(&out, span_of(flowed[_i].text), flowed[_i].delete_space);
    assert_span(buf_span(&out), flowed[_i].joined);
    buf_free(&out);
}

static const struct change keywords[] = {
    {"Linux,LINUX , #3D,,日本", "linux, 3d, 日本"},
    {"A\u030Ar, c++, two words, -x", "år"},
    {"a,b,c,d,e,f,g,h,i", "a, b, c, d, e, f, g, h"},
    {"ææææææææææææææææææææææææææææææææ,ææææææææææææææææææææææææææææææææx",
     "ææææææææææææææææææææææææææææææææ"},
};

START_TEST(keywords_become_tags)
{
    struct buf out = {0};
    keywords_to_tags(&out, span_of(keywords[_i].before));
    assert_span(buf_span(&out), keywords[_i].after);
    buf_free(&out);
}

START_TEST(languages_lose_their_regions)
{
    struct buf out = {0};
    keywords_to_languages(&out, SPAN("en-US, EN-gb, x-y, dansk, da_DK, fil, zh-Hant-TW, de"));
    assert_span(buf_span(&out), "en, da, fil, zh");
    buf_free(&out);
}

START_TEST(a_header_is_set_in_the_head_alone)
{
    struct buf raw = {0};
    buf_add_text(&raw, "A: 1\r\nB: 2\r\n\r\nC: 3\r\n");
    build_set_header(&raw, "A", SPAN("x\r\nD: 4"));
    build_set_header(&raw, "B", span_of(NULL));
    build_set_header(&raw, "C", SPAN(""));
    build_set_header(&raw, "E", span_of(NULL));
    assert_span(buf_span(&raw), "A: x  D: 4\r\nC: \r\n\r\nC: 3\r\n");
    buf_free(&raw);
}

START_TEST(a_new_stamp_keeps_the_signature)
{
    struct key_pair author;
    struct buf raw = {0}, canonical = {0};
    struct article article;
    key_pair_from_seed(&author, (const uint8_t[KEY_SEED_SIZE]){1});
    build_sign(&raw, SPAN("Newsgroups: a@b\r\nSubject: Hej\r\n\r\nx\r\n"), "Bo", 1199, &author);
    ck_assert_int_eq(build_postage(buf_span(&raw)), 0);
    build_stamp(&raw, 9);
    ck_assert_int_eq(build_postage(buf_span(&raw)), 9);
    ck_assert(verdict_ok(article_parse(buf_span(&raw), &article)));
    ck_assert_int_eq(article.date, 600);
    canonical_add(&canonical, &article);
    ck_assert(verdict_ok(canonical_verify(&article, buf_span(&canonical))));
    buf_free(&raw);
    buf_free(&canonical);
}

UNIT_CASE(draft)
{
    tcase_add_loop_test(tests, marks_are_removed, 0, COUNT_OF(subjects));
    tcase_add_loop_test(tests, footers_are_removed, 0, COUNT_OF(footers));
    tcase_add_loop_test(tests, an_address_is_hidden, 0, COUNT_OF(addresses));
    tcase_add_loop_test(tests, flowed_lines_are_joined, 0, COUNT_OF(flowed));
    tcase_add_loop_test(tests, keywords_become_tags, 0, COUNT_OF(keywords));
    tcase_add_test(tests, languages_lose_their_regions);
    tcase_add_test(tests, a_header_is_set_in_the_head_alone);
    tcase_add_test(tests, a_new_stamp_keeps_the_signature);
}
