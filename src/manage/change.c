#include "manage/change.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"
#include "base/clock.h"

enum { LIFETIME_DAYS = 730, RENEW_DAYS_LEFT = 545 };

/* With more digits, Jansson would write 0.1 in a way that is not canonical. */
#define WRITING (JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

json_t *change_part(json_t *change, const char *part)
{
    if (!json_object_get(change, part))
        json_object_set_new(change, part, json_object());
    return json_object_get(change, part);
}

bool change_is_new(const json_t *change)
{
    return json_is_true(json_object_get(change, "new"));
}

bool change_suits(const json_t *change, bool exists)
{
    return json_object_get(change, "first") || change_is_new(change) != exists;
}

bool change_lists_people(const char *field)
{
    static const char *const names[] = {"moderators", "posters", "banned", "report_issuers",
                                        "labellers"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(field, names[i]) == 0)
            return true;
    return false;
}

/* The string that names an entry's person.  A ban is an object around it. */
static json_t *person_in(json_t *entry)
{
    return json_is_object(entry) ? json_object_get(entry, "key") : entry;
}

static bool fill_list(const json_t *list, change_key_finder *find, void *context,
                      struct error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *person = person_in(json_array_get(list, i));
        struct key key;
        if (json_span(person).len != FINGERPRINT_LENGTH)
            continue;
        if (!find(context, json_span(person), &key, error))
            return false;
        json_string_set(person, key_format(&key).text);
    }
    return true;
}

bool change_fill_keys(json_t *change, change_key_finder *find, void *context, struct error *error)
{
    static const char *const parts[] = {"set", "add"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *part = json_object_get(change, parts[i]);
        for (void *at = json_object_iter(part); at; at = json_object_iter_next(part, at))
            if (change_lists_people(json_object_iter_key(at)) &&
                !fill_list(json_object_iter_value(at), find, context, error))
                return false;
    }
    return true;
}

static bool is_same_entry(json_t *held, json_t *named)
{
    struct key key, other;
    struct span person = json_span(person_in(named));
    if (!key_parse(json_span(person_in(held)), &key))
        return json_equal(held, named);
    return key_parse(person, &other) ? key_equal(&key, &other)
                                     : span_is(person, key_fingerprint(&key).text);
}

static void drop_entry(json_t *list, json_t *named)
{
    for (size_t i = json_array_size(list); i--;)
        if (is_same_entry(json_array_get(list, i), named))
            json_array_remove(list, i);
}

static void add_entry(json_t *list, json_t *named, int64_t now)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *held = json_array_get(list, i);
        if (is_same_entry(held, named)) {
            json_object_update(held, named); /* a ban keeps its date, and takes a new reason */
            return;
        }
    }
    json_t *entry = json_deep_copy(named);
    if (json_object_get(entry, "key") && !json_object_get(entry, "since"))
        json_object_set_new(entry, "since", json_string(clock_format_iso(clock_coarse(now)).text));
    json_array_append_new(list, entry);
}

static void change_lists(json_t *fields, json_t *part, bool adds, int64_t now)
{
    for (void *at = json_object_iter(part); at; at = json_object_iter_next(part, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *entries = json_object_iter_value(at);
        if (adds && !json_is_array(json_object_get(fields, name)))
            json_object_set_new(fields, name, json_array());
        json_t *list = json_object_get(fields, name);
        size_t before = json_array_size(list);
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (adds)
                add_entry(list, json_array_get(entries, i), now);
            else
                drop_entry(list, json_array_get(entries, i));
        if (before && !json_array_size(list))
            json_object_del(fields, name);
    }
}

static json_t *changed_object(const json_t *change, const json_t *before, int64_t now)
{
    json_t *fields = json_is_object(before) ? json_deep_copy(before) : json_object();
    json_t *set = json_object_get(change, "set");
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        if (json_is_null(json_object_iter_value(at)))
            json_object_del(fields, json_object_iter_key(at));
        else
            json_object_set_new(fields, json_object_iter_key(at),
                                json_deep_copy(json_object_iter_value(at)));
    change_lists(fields, json_object_get(change, "drop"), false, now);
    change_lists(fields, json_object_get(change, "add"), true, now);
    return fields;
}

static json_t *changed_fields(const json_t *change, const json_t *before, int64_t now)
{
    json_t *fields =
        changed_object(change, before ? before : json_object_get(change, "first"), now);
    json_t *within = json_object_get(change, "within");
    for (void *at = json_object_iter(within); at; at = json_object_iter_next(within, at)) {
        const char *name = json_object_iter_key(at);
        json_object_set_new(
            fields, name,
            changed_object(json_object_iter_value(at), json_object_get(fields, name), now));
    }
    return fields;
}

bool change_is_in_effect(const json_t *change, const json_t *fields)
{
    json_t *after = changed_fields(change, fields, 0);
    bool same = json_equal(fields, after);
    json_decref(after);
    return same;
}

/* Takes the next "name":value from what is left of a canonical object after its brace. */
static struct span next_member(struct span *rest)
{
    size_t len = 0, depth = 0;
    for (bool quoted = false; len < rest->len; len++) {
        char octet = rest->data[len];
        if (quoted && octet == '\\')
            len++;
        else if (octet == '"')
            quoted = !quoted;
        else if (!quoted && (octet == '{' || octet == '['))
            depth++;
        else if (!quoted && !depth && (octet == ',' || octet == '}'))
            break;
        else if (!quoted && (octet == '}' || octet == ']'))
            depth--;
    }
    struct span member = span_head(*rest, len);
    *rest = span_skip(*rest, len + 1);
    return member;
}

static void add_json(struct buf *out, const json_t *value)
{
    char *text = mem_checked(json_dumps(value, WRITING));
    buf_add_text(out, text);
    free(text);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Jansson cannot write every number that another client may have put in a field, so what has not
 * changed is copied from the old body. */
static void add_body(struct buf *out, json_t *fields, json_t *before, struct span old_body)
{
    json_t *written = json_object();
    struct span rest = span_skip(old_body, 1);
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
        const char *name = json_object_iter_key(at);
        struct span member = next_member(&rest);
        if (json_equal(json_object_iter_value(at), json_object_get(fields, name)))
            json_object_set_new(written, name, json_stringn(member.data, member.len));
    }
    size_t count = 0;
    const char **names = mem_alloc(json_object_size(fields), sizeof *names);
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at))
        names[count++] = json_object_iter_key(at);
    qsort((void *)names, count, sizeof *names, by_name);
    for (size_t i = 0; i < count; i++) {
        buf_add_char(out, i ? ',' : '{');
        if (json_object_get(written, names[i])) {
            buf_add(out, json_member_span(written, names[i]));
            continue;
        }
        json_t *name = json_string(names[i]);
        add_json(out, name);
        buf_add_char(out, ':');
        add_json(out, json_object_get(fields, names[i]));
        json_decref(name);
    }
    buf_add_text(out, "}\r\n");
    free((void *)names);
    json_decref(written);
}

void change_apply(struct buf *body, const json_t *change, struct span group, int64_t now)
{
    json_t *before = json_load_canonical(buf_span(body));
    json_t *fields = changed_fields(change, before, now);
    int64_t serial = 0;
    lenient_json_integer(json_object_get(before, "serial"), &serial);
    json_object_set_new(fields, "serial", json_integer(serial < INT64_MAX ? serial + 1 : serial));
    if (group_id_key_bound(group))
        json_object_set_new(
            fields, "expires",
            json_string(clock_format_iso(clock_coarse(now) + LIFETIME_DAYS * DAY).text));
    struct buf next = {0};
    add_body(&next, fields, before, buf_span(body));
    buf_free(body);
    *body = next;
    json_decref(fields);
    json_decref(before);
}

bool change_renewal_is_due(int64_t expires, int64_t now)
{
    return expires < now + RENEW_DAYS_LEFT * DAY;
}

void change_add_text(struct buf *out, const json_t *change)
{
    add_json(out, change);
    buf_add_text(out, "\r\n");
}
