#include "article/canonical.h"

#include "crypto/hash.h"

#include <string.h>

struct canonical_header {
    struct span name, value;
};

static bool is_signed(struct span name)
{
    static const char *const unsigned_names[] = {
        "Message-ID",       "Signature",   "Proof-Of-Work", "Key-Ripening",
        "Member-Signature", "Approved-By", "Approval",
    };
    for (size_t i = 0; i < COUNT_OF(unsigned_names); i++)
        if (span_is_nocase(name, unsigned_names[i]))
            return false;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return span_compare_nocase(((const struct canonical_header *)a)->name,
                               ((const struct canonical_header *)b)->name);
}

static void add_header(struct buf *out, const struct canonical_header *header)
{
    char *name = buf_extend(out, header->name.len);
    /* Digits and "-" have this bit already. */
    for (size_t i = 0; i < header->name.len; i++)
        name[i] = (char)(header->name.data[i] | 0x20);
    buf_add(out, SPAN(": "));
    buf_add(out, header->value);
    buf_add(out, SPAN("\r\n"));
}

/* Nodes end a line at CRLF, LF or a lone CR. */
static void add_body(struct buf *out, struct span body)
{
    if (!body.len)
        buf_add(out, SPAN("\r\n"));
    for (struct span line, part; span_next_line(&body, &line);)
        while (span_next_field(&line, '\r', &part)) {
            buf_add(out, part);
            buf_add(out, SPAN("\r\n"));
        }
}

void canonical_add(struct buf *out, const struct article *article)
{
    struct canonical_header *headers = NULL, next;
    size_t count = 0, before = out->len;
    /* Room for all of it at once saves a pull several reallocations for each article. */
    buf_extend(out, article->raw.len);
    buf_truncate(out, before);
    for (struct span head = article->head; article_next_header(&head, &next.name, &next.value);)
        if (is_signed(next.name)) {
            headers = mem_grow(headers, count, sizeof next);
            headers[count++] = next;
        }
    if (count)
        qsort(headers, count, sizeof next, by_name);
    for (size_t i = 0; i < count; i++)
        add_header(out, &headers[i]);
    free(headers);
    buf_add(out, SPAN("\r\n"));
    add_body(out, article->body);
}

struct msgid canonical_id(struct span canonical, const struct signature *signature)
{
    struct hash hash =
        hash_labelled("UNSEENET-MSGID-1", canonical, span_make(signature->octets, SIGNATURE_SIZE));
    struct msgid id;
    memcpy(id.octets, hash.octets, MSGID_SIZE);
    return id;
}

struct verdict canonical_verify(const struct article *article, struct span canonical)
{
    struct signature signature;
    if (!key_parse_signature(article->signature, &signature) ||
        !key_verify(&article->author, CANONICAL_PURPOSE, canonical, &signature))
        return verdict_refuse(REASON_SIGNATURE, "its signature is not its author's");
    struct msgid id = canonical_id(canonical, &signature);
    return verdict_require(msgid_equal(&id, &article->id), REASON_SIGNATURE,
                           "its Message-ID does not match its content");
}
