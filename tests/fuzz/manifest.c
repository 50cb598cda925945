/* A Group ID on one line, and then the body of its manifest. */
#include "fuzz.h"

#include "article/json.h"
#include "article/manifest.h"
#include "article/profile.h"
#include "base/limits.h"

#include <string.h>

static bool holds(struct span text, const char *part)
{
    return memmem(text.data, text.len, part, strlen(part)) != NULL;
}

static bool has_real(json_t *value)
{
    const char *name;
    json_t *member;
    size_t index;
    bool found = json_is_real(value);
    json_object_foreach(value, name, member) found = found || has_real(member);
    json_array_foreach(value, index, member) found = found || has_real(member);
    return found;
}

/* Jansson is the oracle, but for reals, escapes in hex, deep nesting and the least integer. */
static void compare_with_jansson(struct span body)
{
    json_t *ours = json_load_canonical(body), *theirs = json_loadb(body.data, body.len, 0, NULL);
    char *written = json_dumps(theirs, JSON_COMPACT | JSON_SORT_KEYS);
    if (json_is_object(theirs) && !holds(body, "-9223372036854775808")) {
        FUZZ_REQUIRE(!ours || json_equal(ours, theirs));
        while (span_ends(body, "\r") || span_ends(body, "\n"))
            body.len--;
        if (!has_real(theirs) && !strstr(written, "\\u") && body.len / 2 < LIMIT_JSON_DEPTH)
            FUZZ_REQUIRE((ours != NULL) == span_is(body, written));
    }
    free(written);
    json_decref(ours);
    json_decref(theirs);
}

static void require_chain_round_trip(const struct chain *chain)
{
    struct chain again;
    struct chain_point point;
    struct buf header = {0};
    if (chain_iterations(chain) > INT64_MAX)
        return;
    json_t *json = chain_to_json(chain);
    FUZZ_REQUIRE(chain_from_json(json, &again) && chain_shared(chain, &again) == chain->count);
    chain_add_point(&header, chain);
    FUZZ_REQUIRE(chain_parse_point(buf_span(&header), &point) && chain_has_point(chain, &point));
    json_decref(json);
    buf_free(&header);
}

static void read_fields(const struct manifest *manifest)
{
    const json_t *profile = json_object_get(manifest->json, "profile");
    FUZZ_REQUIRE(llabs(manifest->retention_days) <= MANIFEST_FOREVER);
    FUZZ_REQUIRE(llabs(manifest->comment_days) <= MANIFEST_FOREVER);
    FUZZ_REQUIRE(manifest->min_ripe >= CHAIN_UNRIPE && manifest->min_ripe <= CHAIN_TOP_LEVEL);
    FUZZ_REQUIRE(manifest_type_name(manifest->type));
    json_decref(mem_checked(json_clean_string(manifest_title(manifest))));
    manifest_takes_reaction(manifest, SPAN("👍"));
    if (profile)
        profile_valid(profile);
    if (manifest->chain)
        require_chain_round_trip(manifest->chain);
}

void fuzz_manifest(struct span input)
{
    struct span group;
    if (!span_next_line(&input, &group))
        return;
    compare_with_jansson(input);
    struct buf raw = {0};
    struct article article;
    buf_printf(&raw,
               "Newsgroups: %.*s\r\nDate: Fri, 25 Dec 2026 17:00:00 +0000\r\n"
               "Control: manifest\r\nContent-Type: application/json\r\n\r\n",
               SPAN_ARG(group));
    buf_add(&raw, input);
    struct verdict verdict = article_split(buf_span(&raw), &article);
    struct manifest *manifest = verdict_ok(verdict) ? manifest_parse(&article, &verdict) : NULL;
    buf_free(&raw);
    FUZZ_REQUIRE((manifest != NULL) == verdict_ok(verdict));
    if (manifest)
        read_fields(manifest);
    manifest_free(manifest);
}
