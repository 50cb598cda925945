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
