#include "unit.h"

#include "article/build.h"
#include "base/clock.h"
#include "ingest/ingest.h"
#include "rules/rulebook.h"
#include "rules/rules.h"
#include "spool/known.h"

#define TARGET "<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa@unseenet>"

static const struct {
    const char *control, *verb;
} controls[] = {
    {"manifest", "manifest"},
    {"manifest x", ""},
    {"rmgroup", "rmgroup"},
    {"rmgroup x", ""},
    {"cancel " TARGET, "cancel"},
    {"cancel", ""},
    {"cancel a b", ""},
    {"Cancel " TARGET, ""},
    {" pin  " TARGET, "pin"},
    {"key-update", "key-update"},
    {"key-update 1 2", "key-update"},
    {"newgroup a", ""},
    {"", ""},
};

START_TEST(a_verb_is_known_only_with_its_arguments)
{
    ck_assert_str_eq(rulebook_find_control(span_of(controls[_i].control))->verb, controls[_i].verb);
}

/* A leaf that holds one open group, and asks for no ripening. */
struct leaf {
    struct config config;
    struct key_pair owner, stranger;
    struct group_id group;
};

static void add_manifest(struct buf *draft, const struct leaf *leaf, const char *type)
{
    buf_printf(draft,
               "Newsgroups: %s\r\nControl: manifest\r\nContent-Type: application/json\r\n\r\n"
               "{\"name\":\"talk\",\"owner\":\"%s\",\"serial\":1,\"type\":\"%s\",\"v\":1}\r\n",
               leaf->group.text, key_format(&leaf->owner.public).text, type);
}

static void leaf_init(struct leaf *leaf)
{
    struct buf draft = {0}, raw = {0};
    struct verdict verdict;
    struct error error;
    config_init(&leaf->config);
    leaf->config.state_dir = unit_folder();
    leaf->config.min_pow = 0;
    leaf->config.min_ripe = CONFIG_UNRIPE;
    key_pair_from_seed(&leaf->owner, (const uint8_t[KEY_SEED_SIZE]){1});
    key_pair_from_seed(&leaf->stranger, (const uint8_t[KEY_SEED_SIZE]){2});
    leaf->group = group_id_make("talk", &leaf->owner.public);
    add_manifest(&draft, leaf, "open");
    build_sign(&raw, buf_span(&draft), NULL, clock_now(), &leaf->owner);
    build_stamp(&raw, 12);
    ck_assert(ingest_own(&leaf->config, buf_span(&raw), &verdict, &error));
    ck_assert_msg(verdict_ok(verdict), "%s", verdict.detail);
    buf_free(&draft);
    buf_free(&raw);
}

/* Empties the draft. */
static enum reason preview(const struct leaf *leaf, struct buf *draft, const struct key_pair *by)
{
    struct error error;
    struct policy policy = policy_of(&leaf->config);
    struct article article = article_ours(buf_span(draft));
    article.author = by->public;
    article.date = clock_now();
    struct spool *spool = spool_open_to_read(leaf->config.state_dir, &error);
    struct verdict verdict = rules_preview(spool, &policy, article.date, &article);
    ck_assert(spool_close(spool, &error));
    buf_free(draft);
    return verdict.reason;
}

START_TEST(the_preview_judges_a_manifest_and_a_removal)
{
    static struct leaf leaf;
    struct buf draft = {0};
    leaf_init(&leaf);
    add_manifest(&draft, &leaf, "open");
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.owner), REASON_NONE);
    add_manifest(&draft, &leaf, "open");
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.stranger), REASON_PERMISSION);
    add_manifest(&draft, &leaf, "moderated");
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.owner), REASON_PERMISSION);
    add_manifest(&draft, &leaf, "no such type");
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.owner), REASON_SYNTAX);
    buf_printf(&draft, "Newsgroups: %s\r\nControl: rmgroup\r\n\r\n", leaf.group.text);
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.owner), REASON_NONE);
    buf_printf(&draft, "Newsgroups: %s\r\nControl: rmgroup\r\n\r\n", leaf.group.text);
    ck_assert_int_eq(preview(&leaf, &draft, &leaf.stranger), REASON_PERMISSION);
}

/* Replaces the draft with the article. */
static void sign(struct buf *draft, int64_t date, const struct key_pair *by)
{
    struct buf raw = {0};
    build_sign(&raw, buf_span(draft), NULL, date, by);
    build_stamp(&raw, 12);
    buf_free(draft);
    *draft = raw;
}

/* Empties raw. */
static struct verdict take(const struct leaf *leaf, struct buf *raw)
{
    struct verdict verdict;
    struct error error;
    ck_assert(ingest_own(&leaf->config, buf_span(raw), &verdict, &error));
    buf_free(raw);
    return verdict;
}

START_TEST(a_pin_does_not_let_a_stranger_remove_a_group_that_is_not_kept)
{
    static struct leaf leaf;
    static char keep[] = "nothing";
    struct buf removal = {0}, pin = {0};
    struct error error;
    leaf_init(&leaf);
    leaf.config.keep = keep;
    struct group_id victim = group_id_make("other", &leaf.stranger.public);
    buf_printf(&removal, "Newsgroups: %s\r\nControl: rmgroup\r\n\r\n", victim.text);
    sign(&removal, clock_now() + DAY, &leaf.owner);
    struct article named = article_ours(buf_span(&removal));
    buf_printf(&pin, "Newsgroups: %s\r\nControl: pin %s\r\n\r\n", leaf.group.text,
               msgid_format(&named.id).text);
    sign(&pin, clock_now(), &leaf.owner);
    ck_assert(take(&leaf, &pin).skipped);
    struct verdict verdict = take(&leaf, &removal);
    struct spool *spool = spool_open_to_read(leaf.config.state_dir, &error);
    ck_assert(!known_is_removed(spool, span_of(victim.text)));
    ck_assert(spool_close(spool, &error));
    ck_assert_int_eq(verdict.reason, REASON_DATE);
}

/* A refused article is asked of the next peer and a skipped one is not, which would show "keep". */
START_TEST(a_council_for_an_owned_group_is_refused_whether_kept_or_not)
{
    static struct leaf leaf;
    static char keep[][8] = {"*", "nothing"};
    struct buf raw = {0};
    leaf_init(&leaf);
    leaf.config.keep = keep[_i];
    buf_printf(&raw,
               "Newsgroups: %s\r\nControl: manifest\r\n\r\n"
               "{\"council\":{\"date\":\"2026-01-01T00:00:00Z\",\"members\":[{\"full\":true,"
               "\"joined\":\"2026-01-01T00:00:00Z\",\"key\":\"%s\"}],\"prev\":\"x\",\"seq\":2},"
               "\"name\":\"talk\",\"serial\":2,\"type\":\"open\",\"v\":1}\r\n",
               leaf.group.text, key_format(&leaf.stranger.public).text);
    sign(&raw, clock_now(), &leaf.stranger);
    ck_assert_int_eq(take(&leaf, &raw).reason, REASON_PERMISSION);
}

UNIT_CASE(rules)
{
    tcase_add_test(tests, a_pin_does_not_let_a_stranger_remove_a_group_that_is_not_kept);
    tcase_add_loop_test(tests, a_council_for_an_owned_group_is_refused_whether_kept_or_not, 0, 2);
    tcase_add_loop_test(tests, a_verb_is_known_only_with_its_arguments, 0, COUNT_OF(controls));
    tcase_add_test(tests, the_preview_judges_a_manifest_and_a_removal);
}
