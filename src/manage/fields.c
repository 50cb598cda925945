#include "manage/fields.h"

#include "article/json.h"
#include "base/text.h"
#include "config/value.h"

enum shape {
    SHAPE_ANY,   /* JSON if it reads as that, else text */
    SHAPE_FIXED, /* not the user's to set */
    SHAPE_TEXT,
    SHAPE_NUMBER,
    SHAPE_FLAG,
    SHAPE_LIST, /* JSON, or entries with commas between */
    SHAPE_JSON,
};

struct manifest_field {
    const char *name;
    enum shape shape;
    size_t max;       /* characters of a text, or the greatest number; 0 leaves it to the rules */
    const char *word; /* a text that it may be instead */
};

static const struct manifest_field known[] = {
    {"v", .shape = SHAPE_FIXED},
    {"name", .shape = SHAPE_FIXED},
    {"owner", .shape = SHAPE_FIXED},
    {"serial", .shape = SHAPE_FIXED},
    {"local", .shape = SHAPE_FIXED},
    {"chain", .shape = SHAPE_FIXED},
    {"council", .shape = SHAPE_FIXED},
    {"type", .shape = SHAPE_TEXT},
    {"title", SHAPE_TEXT, .max = 128},
    {"description", SHAPE_TEXT, .max = 2048},
    {"charter", SHAPE_TEXT, .max = 8192},
    {"charter_type", SHAPE_TEXT, .max = 128},
    {"rules", SHAPE_TEXT, .max = 8192},
    {"rules_type", SHAPE_TEXT, .max = 128},
    {"view", .shape = SHAPE_TEXT},
    {"comments", .shape = SHAPE_TEXT},
    {"submissions", .shape = SHAPE_TEXT},
    {"expires", .shape = SHAPE_TEXT},
    {"min_pow", SHAPE_NUMBER, .max = 256},
    {"min_ripe", SHAPE_NUMBER, 4, "-"},
    {"retention_days", .shape = SHAPE_NUMBER},
    {"comment_days", .shape = SHAPE_NUMBER},
    {"max_pins", .shape = SHAPE_NUMBER},
    {"low_latency", .shape = SHAPE_FLAG},
    {"share_into", .shape = SHAPE_FLAG},
    {"share_from", .shape = SHAPE_FLAG},
    {"moderators", .shape = SHAPE_LIST},
    {"posters", .shape = SHAPE_LIST},
    {"report_issuers", .shape = SHAPE_LIST},
    {"labellers", .shape = SHAPE_LIST},
    {"kinds", .shape = SHAPE_LIST},
    {"tags", .shape = SHAPE_LIST},
    {"languages", .shape = SHAPE_LIST},
    {"reactions", SHAPE_LIST, .word = "any"},
    {"banned", .shape = SHAPE_JSON},
    {"attachments", .shape = SHAPE_JSON},
    {"portals", .shape = SHAPE_JSON},
    {"archive", .shape = SHAPE_ANY},
    {"automatic", .shape = SHAPE_ANY},
    {"contact", .shape = SHAPE_ANY},
    {"edit", .shape = SHAPE_ANY},
    {"emoji", .shape = SHAPE_ANY},
    {"gateway", .shape = SHAPE_ANY},
    {"history", .shape = SHAPE_ANY},
    {"home", .shape = SHAPE_ANY},
    {"index", .shape = SHAPE_ANY},
    {"max_pages", .shape = SHAPE_ANY},
    {"moved_on", .shape = SHAPE_ANY},
    {"moved_to", .shape = SHAPE_ANY},
    {"policy", .shape = SHAPE_ANY},
    {"readers", .shape = SHAPE_ANY},
    {"team_name", .shape = SHAPE_ANY},
    {"wiki_ripe", .shape = SHAPE_ANY},
};

/* A name that starts with "x_" is plainly the user's own invention, and no slip. */
static bool find_field(const struct fields *fields, const char *name, struct manifest_field *field,
                       struct error *error)
{
    const struct manifest_field *nearest = known;
    for (const struct manifest_field *next = known; next < known + COUNT_OF(known); next++)
        if (value_distance(span_of(name), next->name) <
            value_distance(span_of(name), nearest->name))
            nearest = next;
    bool is_known = strcmp(name, nearest->name) == 0;
    *field = is_known ? *nearest : (struct manifest_field){name, .shape = SHAPE_ANY};
    return is_known || fields->takes_unknown || span_starts(span_of(name), "x_") ||
           error_set(error, EX_DATAERR,
                     "there is no field \"%.60s\"; did you mean \"%s\"? To send it all the same, "
                     "add --yes",
                     name, nearest->name);
}

bool fields_add_text(struct buf *out, struct span typed, const char *newline, const char *what,
                     struct error *error)
{
    if (!text_is_utf8(typed))
        return error_set(error, EX_DATAERR, "%s is not UTF-8", what);
    span_eat(&typed, "\xEF\xBB\xBF"); /* as when it comes from a file that Notepad saved */
    typed = span_trim(typed);
    for (struct span line; span_next_line(&typed, &line);) {
        for (size_t i = 0; i < line.len; i++)
            if ((unsigned char)line.data[i] < ' ' && line.data[i] != '\t')
                return error_set(error, EX_DATAERR, "%s has a control character", what);
        buf_add(out, line);
        buf_add_text(out, typed.len ? newline : "");
    }
    return true;
}

static json_t *string_of(struct span text)
{
    return json_stringn(text.data, text.len);
}

static json_t *list_of(struct span text)
{
    json_t *list = json_array();
    for (struct span entry; span_next_field(&text, ',', &entry);)
        if (span_trim(entry).len)
            json_array_append_new(list, string_of(span_trim(entry)));
    return list;
}

static bool check_value(const struct manifest_field *field, const json_t *value,
                        struct error *error)
{
    const char *name = field->name;
    switch (field->shape) {
    case SHAPE_TEXT:
        return !field->max || json_is_text(value, field->max) ||
               error_set(error, EX_DATAERR, "%s has room for %zu characters", name, field->max);
    case SHAPE_NUMBER:
        if (!json_is_within(value, 0, INT64_MAX))
            return error_set(error, EX_DATAERR, "%s takes a whole number", name);
        return !field->max || json_is_within(value, 0, (int64_t)field->max) ||
               error_set(error, EX_DATAERR, "%s is at most %zu", name, field->max);
    case SHAPE_FLAG:
        return json_is_boolean(value) ||
               error_set(error, EX_DATAERR, "%s takes true or false", name);
    default:
        return value || error_set(error, EX_DATAERR, "the value of %s is not JSON", name);
    }
}

/* *value is for the caller to release either way. */
static bool read_value(const struct manifest_field *field, struct span text, json_t **value,
                       struct error *error)
{
    if (!text.len || (field->word && span_is(text, field->word))) {
        *value = text.len ? string_of(text) : json_null();
        return true;
    }
    if (field->shape == SHAPE_TEXT)
        *value = string_of(text);
    else if (field->shape == SHAPE_LIST && !span_starts(text, "[") && !span_is(text, "null"))
        *value = list_of(text);
    else
        *value = json_loadb(text.data, text.len, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (!*value && field->shape == SHAPE_ANY)
        *value = string_of(text);
    return json_is_null(*value) || check_value(field, *value, error);
}

static bool read_people(const struct fields *fields, json_t *list, struct error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct span typed = json_span(json_array_get(list, i));
        json_t *person;
        if (!typed.data)
            continue;
        if (!fields->read_person(fields->context, typed, &person, error))
            return false;
        json_array_set_new(list, i, person);
    }
    return true;
}

static bool store_value(json_t *change, const char *part, const char *name, json_t *value,
                        struct error *error)
{
    json_t *fields = change_part(change, part), *earlier = json_object_get(fields, name);
    bool sets = strcmp(part, "set") == 0;
    if (!sets && !json_array_size(value))
        return error_set(error, EX_DATAERR, "+= and -= take entries of a list, such as moderators");
    if (sets && earlier)
        return error_set(error, EX_DATAERR, "%s is given twice", name);
    if (earlier)
        json_array_extend(earlier, value);
    else
        json_object_set(fields, name, value);
    return true;
}

static bool read_field(struct fields *fields, const char *part, const char *name, struct span typed,
                       struct error *error)
{
    struct manifest_field field;
    if (!find_field(fields, name, &field, error))
        return false;
    if (field.shape == SHAPE_FIXED ||
        (span_is(span_of(name), "type") && !change_is_new(fields->change)))
        return error_set(error, EX_DATAERR, "a group's %s cannot be changed", name);
    struct buf text = {0};
    json_t *value = NULL;
    bool read = fields_add_text(&text, typed, "\n", name, error) &&
                read_value(&field, buf_span(&text), &value, error) &&
                (!change_lists_people(name) || read_people(fields, value, error)) &&
                store_value(fields->change, part, name, value, error);
    json_decref(value);
    buf_free(&text);
    return read;
}

bool fields_read(struct fields *fields, struct span argument, struct error *error)
{
    struct span value = argument, name = {0};
    span_next_field(&value, '=', &name);
    const char *part = span_ends(name, "+") ? "add" : span_ends(name, "-") ? "drop" : "set";
    name = span_head(name, name.len - (strcmp(part, "set") != 0));
    if (!value.data || !name.len || !span_only(name, "abcdefghijklmnopqrstuvwxyz0123456789_-"))
        return error_set(error, EX_USAGE,
                         "\"%.*s\" is not FIELD=VALUE with the field in lower case; put a value "
                         "with spaces in quotes",
                         SPAN_ARG(text_head(argument, 60)));
    char *copy = span_dup(name);
    bool read = read_field(fields, part, copy, value, error);
    free(copy);
    if (!read)
        return false;
    struct span view = json_member_span(json_object_get(fields->change, "set"), "view");
    return !view.len || span_is(view, "threads") || span_is(view, "chat") ||
           span_is(view, "feed") || span_is(view, "data") ||
           error_set(error, EX_DATAERR, "view is threads, chat, feed or data");
}

bool fields_complete_new(json_t *change, struct span name, const struct key *owner,
                         const struct config *config, struct error *error)
{
    /* Nodes on the real network ask for NETWORK_MIN_POW bits, and the official client gives a new
     * group USUAL_MIN_POW.  A lower setting is for a test network, and is used as it is. */
    enum { USUAL_MIN_POW = 20, NETWORK_MIN_POW = 18, RETENTION_DAYS = 90 };
    json_t *set = change_part(change, "set");
    if (span_is(name, "feed"))
        json_object_update_missing_new(
            set, json_pack("{ss ss ss s{si s[s]}}", "type", "channel", "view", "feed", "comments",
                           "open", "attachments", "max_size", 4 << 20, "types", "image/*"));
    if (span_is(json_member_span(set, "type"), "chat")) {
        json_object_del(set, "type");
        json_object_update_missing_new(set, json_pack("{ss sb}", "view", "chat", "low_latency", 1));
    }
    int min_pow = config->min_pow < NETWORK_MIN_POW ? config->min_pow : USUAL_MIN_POW;
    json_object_update_missing_new(set,
                                   json_pack("{si so ss ss si si}", "v", 1, "name", string_of(name),
                                             "owner", key_format(owner).text, "type", "open",
                                             "min_pow", min_pow, "retention_days", RETENTION_DAYS));
    struct span type = json_member_span(set, "type");
    return span_is(type, "open") || span_is(type, "moderated") || span_is(type, "channel") ||
           span_is(type, "closed") ||
           error_set(error, EX_DATAERR, "type is open, moderated, channel, closed or chat");
}
