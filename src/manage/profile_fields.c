#include "manage/profile_fields.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/link.h"
#include "article/profile.h"
#include "base/text.h"
#include "manage/fields.h"

static json_t *string_of(struct span text)
{
    return json_stringn(text.data, text.len);
}

static json_t *read_flag(struct span text)
{
    bool yes = span_is_nocase(text, "true") || span_is_nocase(text, "yes");
    return yes || span_is_nocase(text, "false") || span_is_nocase(text, "no")
               ? (yes ? json_true() : json_null())
               : NULL;
}

static json_t *read_type(struct span text)
{
    if (span_is(text, "markdown"))
        return json_string("text/markdown; charset=utf-8; variant=unseenet");
    return span_is(text, "plain") ? json_null() : string_of(text);
}

/* "KIND:ADDRESS LABEL", or a web address with no kind before it. */
static json_t *read_link(struct span text)
{
    struct span value = {0}, kind = {0}, host = {0};
    span_next_word(&text, &value);
    struct span rest = value;
    if (span_eat(&rest, "https://") || span_eat(&rest, "http://")) {
        span_next_field(&rest, '/', &host);
        kind = span_ends(host, ".onion") ? SPAN("onion") : SPAN("web");
    } else {
        span_next_field(&value, ':', &kind);
    }
    json_t *link = json_pack("{so so}", "kind", string_of(kind), "value",
                             string_of(value.data ? value : SPAN("")));
    if (span_trim(text).len)
        json_object_set_new(link, "label", string_of(span_trim(text)));
    return json_pack("[o]", link);
}

static json_t *read_words(struct span text)
{
    json_t *list = json_array();
    for (struct span field, word; span_next_field(&text, ',', &field);)
        while (span_next_word(&field, &word))
            json_array_append_new(list, string_of(word));
    return list;
}

/* Readers show a Group ID with a dot for its "@". */
static json_t *read_feeds(struct span text)
{
    json_t *list = read_words(text);
    struct group_id id;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (link_read_group(json_span(json_array_get(list, i)), &id))
            json_array_set_new(list, i, json_string(id.text));
    return list;
}

static const struct profile_field {
    const char *name;
    json_t *(*read)(struct span text);
    bool is_list;
    const char *takes;
} known[] = {
    {"about", string_of, false, "up to 2048 characters"},
    {"about_type", read_type, false, "plain or markdown"},
    {"links", read_link, true,
     "up to 16 of KIND:ADDRESS and any label, one in each links=; KIND is such as web, onion, "
     "email, mastodon, matrix, pgp or x-NAME"},
    {"lang", read_words, true, "up to 8 language tags, such as da,en-GB"},
    {"bot", read_flag, false, "true or false"},
    {"feeds", read_feeds, true, "up to 16 different Group IDs"},
};

static bool is_valid(const struct profile_field *field, json_t *value)
{
    json_t *alone = json_pack("{si sO*}", "v", 1, field->name, json_is_null(value) ? NULL : value);
    bool valid = value && profile_valid(alone);
    json_decref(alone);
    return valid;
}

static bool store(json_t *fields, const struct profile_field *field, struct span text,
                  struct error *error)
{
    json_t *value = !text.len ? json_null()
                    : field->is_list && span_starts(text, "[")
                        ? json_loadb(text.data, text.len, 0, NULL)
                        : field->read(text);
    json_t *earlier = json_object_get(fields, field->name);
    bool adds = json_is_array(earlier) && json_is_array(value);
    if (adds)
        json_array_extend(earlier, value);
    bool valid = is_valid(field, adds ? earlier : value);
    if (valid && !earlier)
        json_object_set(fields, field->name, value);
    json_decref(value);
    if (earlier && !adds)
        return error_set(error, EX_DATAERR, "%s is given twice", field->name);
    return valid || error_set(error, EX_DATAERR, "%s takes %s", field->name, field->takes);
}

bool profile_fields_read(json_t *change, struct span argument, struct error *error)
{
    struct span typed = argument, name = {0};
    span_next_field(&typed, '=', &name);
    const char *part = span_ends(name, "+") ? "add" : span_ends(name, "-") ? "drop" : "set";
    bool sets = strcmp(part, "set") == 0;
    name.len -= !sets;
    const struct profile_field *field = known;
    while (field < known + COUNT_OF(known) && !span_is(name, field->name))
        field++;
    if (!typed.data)
        return error_set(error, EX_USAGE,
                         "\"%.*s\" is not FIELD=VALUE; put a value with spaces in quotes",
                         SPAN_ARG(text_head(argument, 60)));
    if (field == known + COUNT_OF(known))
        return error_set(error, EX_DATAERR,
                         "a profile has no field \"%.*s\"; it has about, about_type, links, lang, "
                         "bot, feeds, avatar and avatar_alt%s",
                         SPAN_ARG(text_head(name, 60)),
                         span_is(name, "name") ? ". Your name is a setting of unseen.conf" : "");
    if (!sets && (!field->is_list || !span_trim(typed).len))
        return error_set(error, EX_DATAERR, "+= and -= take entries of links, lang or feeds");
    struct buf text = {0};
    bool read = fields_add_text(&text, typed, "\n", field->name, error) &&
                store(change_part(change, part), field, buf_span(&text), error);
    buf_free(&text);
    return read;
}
