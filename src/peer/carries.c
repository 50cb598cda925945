#include "peer/carries.h"

#include "nntp/wildmat.h"

#include <jansson.h>

/* UN-RFC 0055 allows 64 patterns.  Longer ones than these would only waste our time. */
enum { MAX_PATTERNS = 64, MAX_PATTERN_OCTETS = 256, MAX_EXCLUDES_OCTETS = 16384 };

/* Every node carries the project's own groups, whatever its patterns say (section 4). */
#define ALWAYS_CARRIED "unseenet.*@ph5fc5hop5232qsz"
#define SOME_FINGERPRINT "qqqqqqqqqqqqqqqq"

static char *join_patterns(const json_t *patterns)
{
    if (!json_is_array(patterns) || json_array_size(patterns) > MAX_PATTERNS)
        return NULL;
    struct buf names = {0};
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        struct span pattern = span_of(json_string_value(json_array_get(patterns, i)));
        if (pattern.len <= MAX_PATTERN_OCTETS && wildmat_is_valid(pattern))
            buf_printf(&names, "%s%.*s", names.len ? "," : "", SPAN_ARG(pattern));
    }
    return names.data ? names.data : span_dup(SPAN(""));
}

void carries_parse(struct carries *carries, struct span json)
{
    json_t *info = json_loadb(json.data, json.len, JSON_DECODE_INT_AS_REAL, NULL);
    carries->names = join_patterns(json_object_get(json_object_get(info, "carries"), "groups"));
    struct span excludes =
        span_of(json_string_value(json_object_get(json_object_get(info, "policy"), "excludes")));
    if (excludes.len && excludes.len <= MAX_EXCLUDES_OCTETS)
        carries->excludes = span_dup(excludes);
    json_decref(info);
}

void carries_free(struct carries *carries)
{
    free(carries->names);
    free(carries->excludes);
    *carries = (struct carries){0};
}

bool carries_group(const struct carries *carries, struct span group_id)
{
    struct span rest = group_id, name = {0};
    span_next_field(&rest, '@', &name);
    if (wildmat_match(SPAN(ALWAYS_CARRIED), group_id))
        return true;
    return (!carries->names || wildmat_match(span_of(carries->names), name)) &&
           !wildmat_match(span_of(carries->excludes), group_id);
}

/* Adds a text that pattern matches, with first in the place of its first star. */
static void add_example(struct buf *out, struct span pattern, struct span first)
{
    for (size_t i = 0; i < pattern.len; i++) {
        if (pattern.data[i] == '*') {
            buf_add(out, first);
            first = SPAN("q");
        } else {
            buf_add_char(out, (char)(pattern.data[i] == '?' ? 'q' : pattern.data[i]));
        }
    }
}

/* Whether the group that takes its name from name and filler, and its owner from ours, is both
 * asked for and carried. */
static bool example_is_carried(const struct carries *carries, struct span ours, struct span name,
                               struct span filler)
{
    struct span owner = ours, skipped;
    span_next_field(&owner, '@', &skipped);
    struct buf id = {0};
    add_example(&id, name, filler);
    buf_add_char(&id, '@');
    add_example(&id, owner.data ? owner : SPAN("*"), SPAN(SOME_FINGERPRINT));
    bool carried =
        wildmat_match_pattern(ours, buf_span(&id)) && carries_group(carries, buf_span(&id));
    buf_free(&id);
    return carried;
}

/* Tries examples made from our pattern, from each of the node's, and from the two together.  That
 * settles it for patterns of the kinds that people write; one with a set passes unjudged. */
static bool carries_pattern(const struct carries *carries, struct span ours)
{
    struct span rest = ours, name = {0};
    span_next_field(&rest, '@', &name);
    bool carried = span_has(ours, '[') || example_is_carried(carries, ours, name, SPAN("q"));
    struct span names = span_of(carries->names);
    for (struct span theirs; !carried && span_next_field(&names, ',', &theirs);) {
        if (span_starts(theirs, "!"))
            continue;
        struct buf example = {0};
        add_example(&example, theirs, SPAN("q"));
        carried = span_has(theirs, '[') || example_is_carried(carries, ours, theirs, SPAN("q")) ||
                  example_is_carried(carries, ours, name, buf_span(&example));
        buf_free(&example);
    }
    return carried;
}

bool carries_wildmat(const struct carries *carries, struct span wildmat, struct buf *missing)
{
    bool all = true;
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);) {
        if ((!carries->names && !carries->excludes) || span_starts(pattern, "!") ||
            !wildmat_pattern_fits_group(pattern) || carries_pattern(carries, pattern))
            continue;
        buf_printf(missing, "%s%.*s", all ? "" : ", ", SPAN_ARG(pattern));
        all = false;
    }
    return all;
}
