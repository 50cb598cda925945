#include "unit.h"

#include "base/file.h"
#include "identity/ripening.h"
#include "ripen/prover.h"
#include "ripen/verify.h"
#include "ripen/work.h"

#include <string.h>

static struct key key;
static struct chain chain;
static json_t *ripening;
static struct error error;

/* The first of the ripened test identities: four segments of 2^24. */
static void set_up(void)
{
    json_t *all = json_load_file(VECTORS "/identities.json", 0, NULL);
    const json_t *first = json_array_get(all, 0);
    ripening = json_incref(json_object_get(first, "ripening"));
    ck_assert(key_parse(span_of(json_string_value(json_object_get(first, "key"))), &key));
    ck_assert(chain_from_json(ripening, &chain));
    json_decref(all);
}

static void tear_down(void)
{
    json_decref(ripening);
}

START_TEST(only_untrusted_segments_are_checked_and_each_is)
{
    ck_assert(verify_chain(&key, &chain, 0));
    ck_assert(!verify_chain(&(struct key){{1}}, &chain, 3));
    ck_assert(verify_chain(&(struct key){{1}}, &chain, 4));
    for (size_t i = 0; i < chain.count; i++) {
        struct chain forged = chain;
        forged.segments[i].iterations += i % 2 ? 1 : -1;
        ck_assert(!verify_chain(&key, &forged, 0));
        ck_assert(verify_chain(&key, &forged, i + 1));
        ck_assert_uint_eq(chain_shared(&chain, &forged), i);
    }
}
END_TEST

START_TEST(a_proven_segment_counts_only_for_its_key_and_its_start)
{
    struct proven proven;
    proven_init(&proven);
    ck_assert(verify_chain_with(&proven, &key, &chain, 0));
    ck_assert_uint_eq(proven.segments.count, chain.count);
    ck_assert(verify_chain_with(&proven, &key, &chain, 0));
    ck_assert(!verify_chain_with(&proven, &(struct key){{1}}, &chain, 0));
    struct chain forged = chain;
    forged.segments[3] = chain.segments[2];
    ck_assert(!verify_chain_with(&proven, &key, &forged, 0));
    forged = chain;
    forged.segments[3].iterations++;
    ck_assert(!verify_chain_with(&proven, &key, &forged, 0));
    ck_assert_uint_eq(proven.segments.count, chain.count);
    proven_free(&proven);
}
END_TEST

START_TEST(counts_are_read_as_python_reads_them)
{
    static const struct {
        const char *json;
        uint64_t count;
    } cases[] = {{"7", 7},    {"7.9", 7},   {"true", 1}, {"\" +1_0 \"", 10}, {"\"1_\"", 0},
                 {"0", 0},    {"-1", 0},    {"0.5", 0},  {"1e30", 0},        {"\"1__0\"", 0},
                 {"\"\"", 0}, {"\"0\"", 0}, {"null", 0}, {"\"7.0\"", 0},     {"[7]", 0}};
    json_t *written = chain_to_json(&chain);
    ck_assert(json_equal(written, ripening));
    json_decref(written);
    json_t *segment = json_array_get(json_object_get(ripening, "segments"), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_object_set_new(segment, "t", json_loads(cases[i].json, JSON_DECODE_ANY, NULL));
        uint64_t count = chain_from_json(ripening, &chain) ? chain.segments[0].iterations : 0;
        ck_assert_msg(count == cases[i].count, "%s", cases[i].json);
    }
}
END_TEST

START_TEST(a_chain_has_one_to_64_segments)
{
    json_t *segments = json_object_get(ripening, "segments");
    while (json_array_size(segments) < CHAIN_MAX_SEGMENTS)
        json_array_append(segments, json_array_get(segments, 0));
    ck_assert(chain_from_json(ripening, &chain));
    json_array_append(segments, json_array_get(segments, 0));
    ck_assert(!chain_from_json(ripening, &chain));
    json_array_clear(segments);
    ck_assert(!chain_from_json(ripening, &chain));
    ck_assert(!chain_from_json(NULL, &chain));
}
END_TEST

static bool parse_point(const char *before_form, struct chain_point *point)
{
    struct buf value = {0};
    chain_add_point(&value, &chain);
    char *text = mem_printf("%s%s", before_form, strrchr(buf_text(&value), '=') + 1);
    bool parsed = chain_parse_point(span_of(text), point);
    free(text);
    buf_free(&value);
    return parsed;
}

START_TEST(a_point_is_the_end_of_a_segment)
{
    struct chain_point point;
    ck_assert(parse_point("vdf-cg1; t=67108864; y=", &point) && chain_has_point(&chain, &point));
    ck_assert(parse_point("vdf-cg1;t=067108864;y=", &point) && chain_has_point(&chain, &point));
    ck_assert(parse_point("vdf-cg1; t=16777216; y=", &point) && !chain_has_point(&chain, &point));
    memcpy(point.y, chain.segments[0].y, FORM_SIZE);
    ck_assert(chain_has_point(&chain, &point));
    ck_assert(parse_point("vdf-cg1; t=18446744073776660480; y=", &point)); /* 2^64 + 2^26 */
    ck_assert(!chain_has_point(&chain, &point));
    ck_assert(!parse_point("vdf-cg1; t=67108864 ; y=", &point));
    ck_assert(!parse_point("vdf-cg1; t=; y=", &point));
    ck_assert(!parse_point("vdf-cg1; t=1x; y=", &point));
    ck_assert(!parse_point("vdf-cg1; t=1; y=AAAA", &point));
    ck_assert(!chain_parse_point((struct span){0}, &point));
}
END_TEST

START_TEST(sums_do_not_wrap)
{
    chain.segments[0].iterations = UINT64_MAX;
    ck_assert_uint_eq(chain_iterations(&chain), UINT64_MAX);
    struct chain_point point = {.iterations = (1 << 24) - 1};
    memcpy(point.y, chain.segments[1].y, FORM_SIZE);
    ck_assert(!chain_has_point(&chain, &point));
}
END_TEST

START_TEST(levels_and_lengths_are_the_references)
{
    static const int segments_to_level[] = {4, 10, 16, 24, 48};
    uint64_t iterations = 0;
    int count = 0;
    for (int level = 0; level <= CHAIN_TOP_LEVEL; level++) {
        for (; chain_level(iterations) < level; count++)
            iterations += chain_next_length(iterations);
        ck_assert_int_eq(count, segments_to_level[level]);
        ck_assert_uint_eq(iterations, chain_threshold(level));
        ck_assert_int_eq(chain_level(iterations - 1), level - 1);
        ck_assert_int_eq(chain_surcharge(level), 6 - 2 * level);
    }
    ck_assert_uint_eq(chain_next_length(iterations), 0);
    ck_assert_uint_eq(chain_next_length((1 << 26) - 5), 5);
    ck_assert_int_eq(chain_surcharge(CHAIN_UNRIPE), 6);
}
END_TEST

static void note_first(void *first, double part)
{
    if (*(double *)first < 0)
        *(double *)first = part;
}

/* Ripens a new chain with this file in place.  Returns the part that it found done. */
static double ripen_from(struct span file, struct chain *made, uint64_t iterations, char *path)
{
    struct form_group group;
    double first = -1;
    form_group_init(&group, &key);
    made->count = 0;
    ck_assert(file_replace(path, file, &error));
    ck_assert(
        work_extend(&(struct work){path, &group, note_first, &first}, made, iterations, &error));
    form_group_free(&group);
    return first < 0 ? 1 : first;
}

START_TEST(work_goes_on_from_the_last_good_record)
{
    char *folder = unit_folder(), *path = mem_printf("%s/work", folder);
    struct chain whole, resumed;
    struct buf file = {0};
    ck_assert(ripen_from(SPAN(""), &whole, 2000, path) == 0);
    ck_assert(file_read(path, SIZE_MAX, &file, &error) == FILE_READ);
    const size_t cuts[] = {50, 1000, file.len / 2, file.len - PROVER_RECORD_SIZE - 1, file.len - 1};
    double before = -1;
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        double part = ripen_from(span_head(buf_span(&file), cuts[i]), &resumed, 2000, path);
        ck_assert(part > before && part < 1 && chain_shared(&whole, &resumed) == 1);
        file.data[cuts[i]] ^= 1;
        ck_assert(ripen_from(buf_span(&file), &resumed, 2000, path) == part);
        ck_assert_uint_eq(chain_shared(&whole, &resumed), 1);
        file.data[cuts[i]] ^= 1;
        before = part;
    }
    ck_assert(ripen_from(buf_span(&file), &resumed, 2000, path) == 1);
    ck_assert(ripen_from(buf_span(&file), &resumed, 2001, path) == 0);
    buf_free(&file);
    free(path);
    free(folder);
}
END_TEST

static size_t offer(const char *state_dir, struct chain offered, enum ripening_origin origin)
{
    struct chain held;
    ck_assert(ripening_offer(state_dir, &key, &offered, origin, &error));
    ck_assert(ripening_load(state_dir, &key, &held, &error));
    ck_assert_uint_eq(chain_shared(&held, &offered), offered.count);
    return held.count;
}

START_TEST(the_stored_chain_yields_only_to_a_longer_or_a_published_one)
{
    char *folder = unit_folder(), *path = mem_printf("%s/work", folder);
    struct chain shorter = chain, fork, forged = chain;
    shorter.count = 2;
    forged.segments[3].iterations++;
    ripen_from(SPAN(""), &fork, 300, path);
    ck_assert_uint_eq(offer(folder, shorter, RIPENING_PRIVATE), 2);
    ck_assert(!ripening_offer(folder, &key, &forged, RIPENING_PUBLISHED, &error));
    ck_assert_int_eq(error.status, EX_DATAERR);
    ck_assert_uint_eq(offer(folder, chain, RIPENING_PRIVATE), 4);
    ck_assert_uint_eq(offer(folder, shorter, RIPENING_PUBLISHED), 4);
    ck_assert_uint_eq(offer(folder, fork, RIPENING_PRIVATE), 4);
    ck_assert_uint_eq(offer(folder, fork, RIPENING_PUBLISHED), 1);
    free(path);
    free(folder);
}
END_TEST

UNIT_CASE(chain)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_proven_segment_counts_only_for_its_key_and_its_start);
    tcase_add_test(tests, only_untrusted_segments_are_checked_and_each_is);
    tcase_add_test(tests, counts_are_read_as_python_reads_them);
    tcase_add_test(tests, a_chain_has_one_to_64_segments);
    tcase_add_test(tests, a_point_is_the_end_of_a_segment);
    tcase_add_test(tests, sums_do_not_wrap);
    tcase_add_test(tests, levels_and_lengths_are_the_references);
    tcase_add_test(tests, work_goes_on_from_the_last_good_record);
    tcase_add_test(tests, the_stored_chain_yields_only_to_a_longer_or_a_published_one);
}
