#include "private/sealed.h"

#include "article/build.h"
#include "base/encoding.h"

#include <sodium.h>

enum {
    LINE_CHARACTERS = 76,
    SLOT_SIZE = CIPHER_KEY_SIZE + BOX_OVERHEAD,
    TEAM_VERSION = 1,
    TEAM_SLOTS = 16,
};

void sealed_add_armour(struct buf *body, struct span octets)
{
    struct buf text = {0};
    encoding_add_base64(&text, octets.data, octets.len);
    for (struct span rest = buf_span(&text); rest.len; rest = span_skip(rest, LINE_CHARACTERS)) {
        buf_add(body, span_head(rest, LINE_CHARACTERS));
        buf_add(body, SPAN("\r\n"));
    }
    buf_free(&text);
}

bool sealed_read_armour(struct buf *octets, struct span body)
{
    size_t before = octets->len, len = 0;
    bool read = encoding_from_base64(body, (uint8_t *)buf_extend(octets, body.len), body.len, &len);
    buf_truncate(octets, before + (read ? len : 0));
    return read;
}

/* The readers' slots lie at random among the spare ones. */
static bool add_team_slots(struct buf *box, struct span key, const struct key_list *readers)
{
    size_t order[TEAM_SLOTS] = {0};
    for (uint32_t i = 1; i < TEAM_SLOTS; i++) {
        uint32_t other = randombytes_uniform(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    buf_add_char(box, TEAM_VERSION);
    for (size_t i = 0; i < TEAM_SLOTS; i++)
        if (order[i] >= readers->count)
            randombytes_buf(buf_extend(box, SLOT_SIZE), SLOT_SIZE);
        else if (!box_seal(box, key, &readers->keys[order[i]]))
            return false;
    return true;
}

/* The two forms in which slots hold a key, and that key opens the inner article. */
static bool add_slots_and_text(struct buf *box, const char *inbox, const struct manifest *manifest,
                               struct span inner, const struct key *copy_to)
{
    struct cipher_key key = {0};
    struct span octets = span_make(&key, sizeof key);
    randombytes_buf(&key, sizeof key);
    bool sealed = manifest->readers.count
                      ? add_team_slots(box, octets, &manifest->readers)
                      : box_seal(box, octets, &manifest->owner) && box_seal(box, octets, copy_to);
    box_encrypt(box, inner, span_of(inbox), &key);
    sodium_memzero(&key, sizeof key);
    return sealed;
}

bool sealed_add_draft(struct buf *draft, const char *inbox, const struct manifest *manifest,
                      struct span inner, const struct article *outside, const struct key *copy_to)
{
    struct buf box = {0};
    bool team = manifest->readers.count > 0;
    bool two = copy_to && json_is_true(json_object_get(manifest->json, "sealedbox2"));
    bool sealed = team || two ? add_slots_and_text(&box, inbox, manifest, inner, copy_to)
                              : box_seal(&box, inner, &manifest->owner);
    if (sealed) {
        build_add_header(draft, "Newsgroups", span_of(inbox));
        if (outside && outside->references.len)
            build_add_header(draft, "References", outside->references);
        build_add_header(draft, "Encrypted",
                         span_of(team  ? "teambox"
                                 : two ? "sealedbox2"
                                       : "sealedbox"));
        if (outside && outside->blobs.len)
            build_add_header(draft, "Blobs", outside->blobs);
        buf_add_text(draft, "\r\n");
        sealed_add_armour(draft, buf_span(&box));
    }
    buf_free(&box);
    return sealed;
}

static bool open_two(struct buf *inner, struct span box, struct span inbox,
                     const struct box_key *reader)
{
    struct cipher_key key;
    struct span second = span_skip(box, SLOT_SIZE);
    bool opened = (box_open_exactly(&key, sizeof key, span_head(box, SLOT_SIZE), reader) ||
                   box_open_exactly(&key, sizeof key, span_head(second, SLOT_SIZE), reader)) &&
                  box_decrypt(inner, span_skip(second, SLOT_SIZE), inbox, &key);
    sodium_memzero(&key, sizeof key);
    return opened;
}

bool sealed_open(struct buf *inner, const struct article *outer, const struct box_key *reader)
{
    struct buf box = {0};
    bool opened = sealed_read_armour(&box, outer->body);
    if (span_is(outer->encrypted, "sealedbox2"))
        opened = opened && open_two(inner, buf_span(&box), outer->group, reader);
    else
        opened = opened && span_is(outer->encrypted, "sealedbox") &&
                 box_open(inner, buf_span(&box), reader);
    buf_free(&box);
    return opened;
}
