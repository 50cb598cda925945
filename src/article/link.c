#include "article/link.h"

#include "base/encoding.h"

#include <ctype.h>

static bool eat_nocase(struct span *text, const char *prefix)
{
    bool starts = span_is_nocase(span_head(*text, strlen(prefix)), prefix);
    if (starts)
        *text = span_skip(*text, strlen(prefix));
    return starts;
}

static bool eat_scheme(struct span *text)
{
    struct span host;
    if (eat_nocase(text, "unseenet:") || eat_nocase(text, "web+unseenet:"))
        return true;
    return (eat_nocase(text, "https://") || eat_nocase(text, "http://")) &&
           span_next_field(text, '/', &host) && eat_nocase(text, "a/");
}

/* Adds the percent-decoded value of the parameter that starts with name, if there is one. */
static void add_parameter(struct buf *out, struct span query, const char *name)
{
    struct span value = {0};
    for (struct span field; span_next_field(&query, '&', &field);)
        if (span_eat(&field, name))
            value = field;
    while (value.len) {
        uint8_t octet;
        bool escaped =
            *value.data == '%' && encoding_from_hex(span_head(span_skip(value, 1), 2), &octet, 1);
        buf_add(out, escaped ? span_make(&octet, 1) : span_head(value, 1));
        value = span_skip(value, escaped ? 3 : 1);
    }
}

static struct span without_brackets(struct span text)
{
    text = span_trim(text);
    span_eat(&text, "<");
    return span_head(text, text.len - span_ends(text, ">"));
}

static bool read_message_id(struct span text, struct msgid *id)
{
    struct buf whole = {0};
    buf_add_char(&whole, '<');
    buf_add(&whole, without_brackets(text));
    buf_add_char(&whole, '>');
    bool valid = msgid_parse(buf_span(&whole), id);
    buf_free(&whole);
    return valid;
}

bool link_parse(struct span text, struct link *link)
{
    struct span query = without_brackets(text), head;
    *link = (struct link){0};
    if (!eat_scheme(&query) || !span_next_field(&query, '?', &head))
        return false;
    if (head.len == FINGERPRINT_LENGTH && span_only(head, BASE32_ALPHABET)) {
        memcpy(link->person.text, head.data, head.len);
        return true;
    }
    struct buf group = {0}, post = {0};
    if (span_is(head, "join")) /* an older form, which is still passed around */
        add_parameter(&group, query, "g=");
    else
        buf_add(&group, head);
    add_parameter(&post, query, "m=");
    link->has_post = post.len > 0;
    bool valid = group_id_valid(buf_span(&group)) &&
                 (!link->has_post || read_message_id(buf_span(&post), &link->post));
    if (valid)
        memcpy(link->group.text, group.data, group.len);
    buf_free(&group);
    buf_free(&post);
    return valid;
}

bool link_read_id(struct span typed, struct msgid *id)
{
    struct link link;
    if (!link_parse(typed, &link))
        return read_message_id(typed, id);
    *id = link.post;
    return link.has_post;
}

struct group_id link_fold_group(struct span typed)
{
    struct group_id id = {{0}};
    span_eat(&typed, "!");
    if (typed.len <= GROUP_ID_MAX && !span_has(typed, '\0'))
        for (size_t i = 0; i < typed.len; i++)
            id.text[i] = (char)tolower((unsigned char)typed.data[i]);
    return id;
}

bool link_read_group(struct span typed, struct group_id *id)
{
    struct link link;
    *id = link_parse(typed, &link) ? link.group : link_fold_group(typed);
    group_id_undot(id->text);
    return group_id_valid(span_of(id->text));
}
