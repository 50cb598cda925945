#include "article/msgid.h"

#include "base/encoding.h"
#include "base/mem.h"
#include "crypto/hash.h"

#include <string.h>

#define SUFFIX "@unseenet>"
enum { DIGITS = BASE32_LENGTH(MSGID_SIZE) };

bool msgid_parse(struct span text, struct msgid *id)
{
    return text.len == MSGID_LENGTH && span_eat(&text, "<") && span_ends(text, SUFFIX) &&
           span_only(span_head(text, DIGITS), BASE32_ALPHABET) &&
           encoding_from_base32(span_head(text, DIGITS), id->octets, MSGID_SIZE);
}

struct msgid msgid_of(struct span text)
{
    struct msgid id;
    if (!msgid_parse(text, &id)) {
        struct hash hash = hash_labelled("unseen name", text, SPAN(""));
        memcpy(id.octets, hash.octets, MSGID_SIZE);
    }
    return id;
}

static struct span id_in_link(struct span link)
{
    struct span field;
    span_next_field(&link, '?', &field);
    while (span_next_field(&link, '&', &field))
        if (span_eat(&field, "m="))
            return field;
    return SPAN("");
}

bool msgid_parse_typed(struct span text, struct msgid *id)
{
    text = span_trim(text);
    span_eat(&text, "<");
    text.len -= span_ends(text, ">");
    if (span_starts(text, "unseenet:"))
        text = id_in_link(text);
    const char *domain = span_ends(text, "%40unseenet") ? "%40unseenet" : "@unseenet";
    if (!span_ends(text, domain))
        return false;
    char *whole =
        mem_printf("<%.*s@unseenet>", SPAN_ARG(span_head(text, text.len - strlen(domain))));
    bool valid = msgid_parse(span_of(whole), id);
    free(whole);
    return valid;
}

struct msgid_text msgid_format(const struct msgid *id)
{
    struct msgid_text out = {"<"};
    encoding_to_base32(id->octets, MSGID_SIZE, out.text + 1);
    memcpy(out.text + 1 + DIGITS, SUFFIX, sizeof SUFFIX);
    return out;
}

struct span msgid_span(const struct msgid *id)
{
    return span_make(id->octets, MSGID_SIZE);
}

bool msgid_equal(const struct msgid *a, const struct msgid *b)
{
    return memcmp(a->octets, b->octets, MSGID_SIZE) == 0;
}

int msgid_compare(const struct msgid *a, const struct msgid *b)
{
    return strcmp(msgid_format(a).text, msgid_format(b).text);
}

void msgid_list_add(struct msgid_list *list, struct msgid id)
{
    list->items = mem_grow(list->items, list->count, sizeof id);
    list->items[list->count++] = id;
}

bool msgid_list_has(const struct msgid_list *list, const struct msgid *id)
{
    for (size_t i = 0; i < list->count; i++)
        if (msgid_equal(&list->items[i], id))
            return true;
    return false;
}
