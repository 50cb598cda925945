#include "article/council.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"
#include "base/clock.h"
#include "base/encoding.h"

enum {
    MIN_FULL_MEMBERS = 2,
    ADMISSION_DAYS = 30,
    PROBATION_DAYS = 180,
    FOUNDER_ADMISSION_DAYS = 7,
    FOUNDER_PROBATION_DAYS = 30,
    /* The specification says three years and one.  Nodes count each as 366 days. */
    FOUNDING_DAYS = 1098,
    EXTENSION_DAYS = 366,
};

/* An absent one leaves *count as it was. */
static bool read_count(const json_t *object, const char *name, int64_t *count)
{
    const json_t *value = json_object_get(object, name);
    if (value)
        *count = json_integer_value(value);
    return !value || json_is_within(value, 0, INT64_MAX);
}

static bool read_members(const json_t *entries, struct council *council)
{
    if (json_array_size(entries) > COUNCIL_MAX_MEMBERS)
        return false;
    for (; council->count < json_array_size(entries); council->count++) {
        const json_t *entry = json_array_get(entries, council->count);
        const json_t *full = json_object_get(entry, "full");
        struct member *member = &council->members[council->count];
        member->full = json_is_true(full);
        member->by_founder = span_is(json_member_span(entry, "by"), "founder");
        if (!json_is_boolean(full) || !key_parse(json_member_span(entry, "key"), &member->key) ||
            !lenient_time(json_member_span(entry, "joined"), &member->joined) ||
            council_member(council, &member->key))
            return false;
    }
    return council->count > 0;
}

static bool read_founding(json_t *field, struct founding *founding)
{
    const json_t *renounced = json_object_get(field, "renounced");
    struct key founder;
    *founding = (struct founding){field, .max_probation = 2, .renounced = json_is_true(renounced)};
    return !field || (key_parse(json_member_span(field, "founder"), &founder) &&
                      lenient_time(json_member_span(field, "until"), &founding->until) &&
                      read_count(field, "size", &founding->size) && founding->size > 0 &&
                      founding->size <= COUNCIL_MAX_MEMBERS &&
                      read_count(field, "max_probation", &founding->max_probation) &&
                      (!renounced || json_is_boolean(renounced)));
}

static bool is_given(const json_t *field, const char *name)
{
    const json_t *value = json_object_get(field, name);
    return value && !json_is_null(value);
}

static bool read_place(const json_t *field, struct council *council)
{
    council->prev = json_member_span(field, "prev");
    if (!read_count(field, "seq", &council->seq) ||
        !lenient_time(json_member_span(field, "date"), &council->date))
        return false;
    return council->seq == 1 ? !is_given(field, "prev")
                             : council->seq && council->prev.len && !is_given(field, "succeeds");
}

struct council *council_parse(const json_t *field, struct span body)
{
    struct council *council = mem_alloc(1, sizeof *council);
    int64_t for_members_only;
    while (span_ends(body, "\n") || span_ends(body, "\r"))
        body.len--;
    council->hash = hash_labelled("UNSEENET-COUNCIL-1", body, SPAN(""));
    council->max_probation = 1;
    if (read_place(field, council) && read_members(json_object_get(field, "members"), council) &&
        read_founding(json_object_get(field, "founding"), &council->founding) &&
        read_count(field, "max_probation", &council->max_probation) &&
        read_count(field, "min_level", &for_members_only) &&
        read_count(field, "sponsors", &for_members_only))
        return council;
    free(council);
    return NULL;
}

void council_add_link(struct buf *out, const struct council *council)
{
    encoding_add_base64(out, &council->hash, HASH_SIZE);
}

const struct member *council_member(const struct council *council, const struct key *key)
{
    for (size_t i = 0; council && i < council->count; i++)
        if (key_equal(&council->members[i].key, key))
            return &council->members[i];
    return NULL;
}

bool council_names_group(const struct council *genesis, struct span group)
{
    char text[BASE32_LENGTH(HASH_SIZE) + 1];
    encoding_to_base32(genesis->hash.octets, HASH_SIZE, text);
    return span_equal(group_id_fingerprint(group), span_make(text, FINGERPRINT_LENGTH));
}

static int64_t count_full(const struct council *council)
{
    int64_t full = 0;
    for (size_t i = 0; i < council->count; i++)
        full += council->members[i].full;
    return full;
}

static bool may_found(const struct council *genesis)
{
    for (size_t i = 0; i < genesis->count; i++)
        if (!genesis->members[i].full || genesis->members[i].joined != genesis->date)
            return false;
    return !genesis->founding.json ||
           genesis->founding.until <= genesis->date + FOUNDING_DAYS * DAY;
}

static bool founding_lasts(const struct council *before, int64_t date)
{
    const struct founding *founding = &before->founding;
    return founding->json && !founding->renounced && date < founding->until &&
           count_full(before) < founding->size;
}

static bool may_admit(const struct council *before, const struct member *newcomer, int64_t date,
                      int64_t last_admission)
{
    int64_t on_probation = (int64_t)before->count - count_full(before);
    if (newcomer->full || newcomer->joined != date)
        return false;
    if (newcomer->by_founder)
        return founding_lasts(before, date) &&
               date >= last_admission + FOUNDER_ADMISSION_DAYS * DAY &&
               on_probation < before->founding.max_probation;
    return date >= last_admission + ADMISSION_DAYS * DAY && on_probation < before->max_probation;
}

/* Unchanged, or promoted. */
static bool may_stay(const struct member *was, const struct member *is, int64_t date)
{
    int64_t probation = (was->by_founder ? FOUNDER_PROBATION_DAYS : PROBATION_DAYS) * DAY;
    return was->joined == is->joined && was->by_founder == is->by_founder &&
           (was->full == is->full || (is->full && date >= was->joined + probation));
}

static bool equal_but_for(json_t *a, json_t *b, const char *name)
{
    json_t *first = mem_checked(json_copy(a)), *second = mem_checked(json_copy(b));
    json_object_del(first, name);
    json_object_del(second, name);
    bool equal = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return equal;
}

static bool may_change_founding(const struct council *before, const struct council *next)
{
    const struct founding *was = &before->founding, *is = &next->founding;
    if (!was->json || !is->json || was->renounced)
        return false;
    if (is->renounced)
        return equal_but_for(was->json, is->json, "renounced");
    return equal_but_for(was->json, is->json, "until") && !founding_lasts(before, next->date) &&
           is->until <= next->date + EXTENSION_DAYS * DAY;
}

/* At most one admission, promotion, removal or change to the founding period. */
static bool may_change(const struct council *before, const struct council *next,
                       int64_t last_admission)
{
    size_t changes = before->count; /* each is removed, until found again */
    for (const struct member *is = next->members; is != next->members + next->count; is++) {
        const struct member *was = council_member(before, &is->key);
        if (was ? !may_stay(was, is, next->date)
                : !may_admit(before, is, next->date, last_admission))
            return false;
        if (!was)
            changes++;
        else if (was->full == is->full)
            changes--;
    }
    if (before->founding.json == next->founding.json ||
        json_equal(before->founding.json, next->founding.json))
        return changes <= 1;
    return !changes && may_change_founding(before, next);
}

bool council_may_follow(const struct council *before, const struct council *next,
                        int64_t last_admission)
{
    if (count_full(next) < MIN_FULL_MEMBERS)
        return false;
    if (!before)
        return may_found(next);
    struct buf link = {0};
    council_add_link(&link, before);
    bool linked = span_equal(next->prev, buf_span(&link));
    buf_free(&link);
    return linked && next->date >= before->date && may_change(before, next, last_admission);
}

bool council_admits(const struct council *before, const struct council *next)
{
    return !before || next->count > before->count;
}

bool council_may_vote(const struct council *before, const struct council *next,
                      const struct key *key)
{
    const struct member *was = council_member(before ? before : next, key);
    return was && was->full && council_member(next, key);
}

size_t council_quorum(const struct council *before, const struct council *next)
{
    size_t voters = 0;
    for (size_t i = 0; i < next->count; i++)
        voters += council_may_vote(before, next, &next->members[i].key);
    size_t needed = before ? voters / 2 + 1 : voters;
    return needed > MIN_FULL_MEMBERS ? needed : MIN_FULL_MEMBERS;
}
