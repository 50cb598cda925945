#include "private/epoch.h"

#include "article/build.h"
#include "article/canonical.h"
#include "article/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "crypto/hash.h"
#include "private/inner.h"
#include "private/sealed.h"
#include "rules/rulebook.h"

#include <inttypes.h>
#include <sodium.h>

#define SCHEME "xchacha20poly1305;"

void epoch_from_secret(struct epoch_keys *keys, uint64_t number,
                       const uint8_t secret[EPOCH_SECRET_SIZE])
{
    struct span octets = span_make(secret, EPOCH_SECRET_SIZE);
    keys->number = number;
    memmove(keys->secret, secret, EPOCH_SECRET_SIZE);
    struct hash hash = hash_labelled("UNSEENET-GROUP-ENC-1", octets, SPAN(""));
    memcpy(&keys->cipher, &hash, sizeof keys->cipher);
    hash = hash_labelled("UNSEENET-GROUP-MEMBER-1", octets, SPAN(""));
    key_pair_from_seed(&keys->member, hash.octets);
    sodium_memzero(&hash, sizeof hash);
}

bool epoch_from_envelope(struct epoch_keys *keys, uint64_t number, struct span envelope,
                         const struct box_key *member)
{
    if (!box_open_exactly(keys->secret, EPOCH_SECRET_SIZE, envelope, member))
        return false;
    epoch_from_secret(keys, number, keys->secret);
    return true;
}

void epoch_wipe(struct epoch_keys *keys)
{
    sodium_memzero(keys, sizeof *keys);
}

static struct buf group_and_epoch(struct span group, uint64_t number)
{
    struct buf both = {0};
    buf_add(&both, group);
    buf_add_char(&both, '\0');
    buf_printf(&both, "%" PRIu64, number);
    return both;
}

struct epoch_tag epoch_tag(struct span group, uint64_t number, const struct key *member)
{
    struct buf start = group_and_epoch(group, number);
    buf_add_char(&start, '\0');
    struct hash hash =
        hash_labelled("UNSEENET-RECIPIENT-1", buf_span(&start), span_make(member, KEY_SIZE));
    struct epoch_tag tag;
    encoding_to_base32(hash.octets, EPOCH_TAG_LENGTH * 5 / 8, tag.text);
    buf_free(&start);
    return tag;
}

bool epoch_of_article(const struct article *article, uint64_t *number)
{
    if (article->control.len)
        return rulebook_find(article)->has_envelopes && text_to_number(article->argument, number);
    struct span value = article->encrypted;
    if (!span_eat(&value, SCHEME))
        return false;
    value = text_trim(value);
    return span_eat(&value, "epoch=") && text_to_number(value, number);
}

bool epoch_find_envelope(const struct article *control, uint64_t number, const struct key *member,
                         uint8_t envelope[EPOCH_ENVELOPE_SIZE])
{
    json_t *body = json_load_canonical(control->body);
    struct span text = json_member_span(json_object_get(body, "envelopes"),
                                        epoch_tag(control->group, number, member).text);
    size_t len;
    bool found = encoding_from_base64(text, envelope, EPOCH_ENVELOPE_SIZE, &len) &&
                 len == EPOCH_ENVELOPE_SIZE;
    json_decref(body);
    return found;
}

void epoch_add_draft(struct buf *out, const struct article *draft, struct span name,
                     const struct epoch_keys *keys)
{
    struct buf inner = {0}, encrypted = {0}, context = group_and_epoch(draft->group, keys->number);
    inner_add(&inner, draft, name, true);
    box_encrypt(&encrypted, buf_span(&inner), buf_span(&context), &keys->cipher);
    build_add_header(out, "Newsgroups", draft->group);
    if (draft->references.len)
        build_add_header(out, "References", draft->references);
    buf_printf(out, "Encrypted: " SCHEME " epoch=%" PRIu64 "\r\n", keys->number);
    if (draft->supersedes.len)
        build_add_header(out, "Supersedes", draft->supersedes);
    if (draft->blobs.len)
        build_add_header(out, "Blobs", draft->blobs);
    buf_add_text(out, "\r\n");
    sealed_add_armour(out, buf_span(&encrypted));
    buf_free(&inner);
    buf_free(&encrypted);
    buf_free(&context);
}

void epoch_sign(struct buf *raw, const struct epoch_keys *keys)
{
    struct buf text = {0};
    struct article article = article_ours(buf_span(raw));
    canonical_add(&text, &article);
    struct signature signature = key_sign(&keys->member, "UNSEENET-MEMBER-1", buf_span(&text));
    buf_truncate(&text, 0);
    key_add_signature(&text, &signature);
    build_set_header(raw, "Member-Signature", buf_span(&text));
    buf_free(&text);
}

bool epoch_open(struct buf *inner, const struct article *outer, const struct epoch_keys *keys)
{
    struct buf encrypted = {0}, context = group_and_epoch(outer->group, keys->number);
    bool opened = sealed_read_armour(&encrypted, outer->body) &&
                  box_decrypt(inner, buf_span(&encrypted), buf_span(&context), &keys->cipher);
    buf_free(&encrypted);
    buf_free(&context);
    return opened;
}
