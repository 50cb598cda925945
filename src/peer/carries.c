#include "peer/carries.h"

#include "article/group_id.h"
#include "article/json.h"
#include "nntp/wildmat.h"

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

void carries_from_json(struct carries *carries, const json_t *information)
{
    const json_t *stated = json_object_get(information, "carries");
    carries->names = join_patterns(json_object_get(stated, "groups"));
    carries->no_key_bound = span_is(json_member_span(stated, "key_bound"), "none");
    struct span excludes = json_member_span(json_object_get(information, "policy"), "excludes");
    if (excludes.len && excludes.len <= MAX_EXCLUDES_OCTETS)
        carries->excludes = span_dup(excludes);
}

json_t *carries_to_json(const struct carries *carries)
{
    json_t *groups = carries->names ? mem_checked(json_array()) : NULL;
    for (struct span rest = span_of(carries->names), pattern;
         rest.len && span_next_field(&rest, ',', &pattern);)
        json_array_append_new(groups, json_clean_string(pattern));
    return mem_checked(json_pack("{s{so* ss*} s{ss*}}", "carries", "groups", groups, "key_bound",
                                 carries->no_key_bound ? "none" : NULL, "policy", "excludes",
                                 carries->excludes));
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
    bool taken = group_id_key_bound(group_id)
                     ? !carries->no_key_bound
                     : !carries->names || wildmat_match(span_of(carries->names), name);
    return taken && !wildmat_match(span_of(carries->excludes), group_id);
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

/* Adds the Group ID that takes its name from name and filler, and its owner from ours. */
static void add_example_group(struct buf *id, struct span ours, struct span name,
                              struct span filler)
{
    struct span owner = ours, skipped;
    span_next_field(&owner, '@', &skipped);
    add_example(id, name, filler);
    buf_add_char(id, '@');
    add_example(id, owner.data ? owner : SPAN("*"), SPAN(SOME_FINGERPRINT));
}

/* Whether that group is both asked for and carried. */
static bool example_is_carried(const struct carries *carries, struct span ours, struct span name,
                               struct span filler)
{
    struct buf id = {0};
    add_example_group(&id, ours, name, filler);
    bool carried =
        wildmat_match_pattern(ours, buf_span(&id)) && carries_group(carries, buf_span(&id));
    buf_free(&id);
    return carried;
}

/* Whether it is asked for, by ours and by the whole wildmat, but not carried. */
static bool example_is_missed(const struct carries *carries, struct span wildmat, struct span ours,
                              struct span name)
{
    struct buf id = {0};
    add_example_group(&id, ours, name, SPAN("q"));
    bool missed = wildmat_match_pattern(ours, buf_span(&id)) &&
                  wildmat_match(wildmat, buf_span(&id)) && !carries_group(carries, buf_span(&id));
    buf_free(&id);
    return missed;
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

/* Tries an example of our pattern, and one of each that the node leaves out. */
static bool misses_part(const struct carries *carries, struct span wildmat, struct span ours)
{
    bool missed = example_is_missed(carries, wildmat, ours, group_id_name(ours));
    struct span names = span_of(carries->names);
    for (struct span theirs; !missed && span_next_field(&names, ',', &theirs);)
        missed = span_eat(&theirs, "!") && example_is_missed(carries, wildmat, ours, theirs);
    return missed;
}

enum coverage carries_coverage(const struct carries *carries, struct span wildmat,
                               struct span pattern)
{
    if ((!carries->names && !carries->excludes && !carries->no_key_bound) ||
        span_starts(pattern, "!") || !wildmat_pattern_fits_group(pattern))
        return COVERS_ALL;
    if (!carries_pattern(carries, pattern))
        return COVERS_NOTHING;
    return misses_part(carries, wildmat, pattern) ? COVERS_PART : COVERS_ALL;
}

bool carries_wildmat(const struct carries *carries, struct span wildmat, struct buf *missing)
{
    bool all = true;
    for (struct span rest = wildmat, pattern; span_next_field(&rest, ',', &pattern);) {
        if (carries_coverage(carries, wildmat, pattern) != COVERS_NOTHING)
            continue;
        buf_printf(missing, "%s%.*s", all ? "" : ", ", SPAN_ARG(pattern));
        all = false;
    }
    return all;
}
