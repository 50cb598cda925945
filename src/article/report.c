#include "article/report.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"
#include "article/tags.h"
#include "article/warning.h"
#include "base/clock.h"

/* The spool stores their numbers: add at the end. */
static const char *const reasons[REPORT_REASON_COUNT] = {
    "spam", "flood", "phishing", "malware", "harassment", "illegal", "other"};

const char *report_reason_word(unsigned reason)
{
    return reason < REPORT_REASON_COUNT ? reasons[reason] : "other";
}

bool report_parse_reason(struct span word, unsigned *reason)
{
    for (*reason = 0; *reason < REPORT_REASON_COUNT; ++*reason)
        if (span_is(word, reasons[*reason]))
            return true;
    return false;
}

bool report_is_channel(struct span group)
{
    return span_starts(group, REPORT_CHANNEL "@") || span_starts(group, REPORT_LABEL_CHANNEL "@");
}

struct msgid report_target_of(const struct key *key)
{
    struct msgid target;
    memcpy(target.octets, key->octets, MSGID_SIZE);
    return target;
}

static bool read_reason(const json_t *object, struct report_entry *entry)
{
    unsigned reason;
    bool valid = report_parse_reason(json_member_span(object, "reason"), &reason);
    entry->says = (uint8_t)reason;
    return valid;
}

/* An empty list is valid: it takes back what the labeller said before. */
static bool read_labels(const json_t *object, struct report_entry *entry)
{
    const json_t *labels = json_object_get(object, "labels");
    if (!json_is_array(labels) || json_array_size(labels) > TAGS_MAX)
        return false;
    for (size_t i = 0; i < json_array_size(labels); i++) {
        if (!tags_is_tag(json_span(json_array_get(labels, i))))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (json_equal(json_array_get(labels, earlier), json_array_get(labels, i)))
                return false;
    }
    entry->says = (uint8_t)warning_in_array(labels);
    return true;
}

/* The group only says where the issuer saw the post.  The Message-ID alone names it. */
static bool read_post(const json_t *object, bool has_labels, struct report_entry *entry)
{
    struct span group = json_member_span(object, "group");
    return group.data && !group_id_named(group, "inbox") &&
           msgid_parse(json_member_span(object, "id"), &entry->target) &&
           (has_labels ? read_labels : read_reason)(object, entry);
}

static bool read_key(const json_t *object, int64_t date, struct report_entry *entry)
{
    struct key key;
    if (!key_parse(json_member_span(object, "key"), &key))
        return false;
    entry->target = report_target_of(&key);
    return read_reason(object, entry) &&
           lenient_time(json_member_span(object, "until"), &entry->time) &&
           entry->time <= date + REPORT_MAX_KEY_DAYS * DAY;
}

static bool is_list_or_absent(const json_t *value)
{
    return !value || json_is_null(value) || json_is_array(value);
}

static struct report_entries read_entries(const json_t *body, bool has_labels, int64_t date)
{
    struct report_entries entries = {0};
    const json_t *posts = json_object_get(body, "posts");
    const json_t *keys = has_labels ? NULL : json_object_get(body, "keys");
    size_t count = json_array_size(posts) + json_array_size(keys);
    if (!lenient_json_equals(json_object_get(body, "v"), 1) || !is_list_or_absent(posts) ||
        !is_list_or_absent(keys) || count > REPORT_MAX_ENTRIES)
        return entries;
    entries.items = mem_alloc(count, sizeof *entries.items);
    for (size_t i = 0; i < json_array_size(posts); i++) {
        struct report_entry entry = {.time = date};
        if (read_post(json_array_get(posts, i), has_labels, &entry))
            entries.items[entries.count++] = entry;
    }
    for (size_t i = 0; i < json_array_size(keys); i++) {
        struct report_entry entry = {.is_key = true};
        if (read_key(json_array_get(keys, i), date, &entry))
            entries.items[entries.count++] = entry;
    }
    return entries;
}

struct report_entries report_parse(const struct article *article)
{
    if (!report_is_channel(article->group) || !article_kind_is_text(article->kind) ||
        !group_id_belongs_to(article->group, &article->author) ||
        !span_starts(article_header(article, "Content-Type"), "application/json"))
        return (struct report_entries){0};
    json_t *body = json_loadb(article->body.data, article->body.len,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    struct report_entries entries =
        read_entries(body, group_id_named(article->group, REPORT_LABEL_CHANNEL), article->date);
    json_decref(body);
    return entries;
}
