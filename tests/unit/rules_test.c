#include "unit.h"

#include "article/build.h"
#include "base/clock.h"
#include "ingest/ingest.h"
#include "rules/rulebook.h"
#include "rules/rules.h"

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

UNIT_CASE(rules)
{
    tcase_add_loop_test(tests, a_verb_is_known_only_with_its_arguments, 0, COUNT_OF(controls));
    tcase_add_test(tests, the_preview_judges_a_manifest_and_a_removal);
}
