#include "push/seal.h"

#include "base/encoding.h"

#include <sodium.h>
#include <string.h>

enum {
    LINE_CHARACTERS = 76,
    TEAM_VERSION = 1,
    TEAM_SLOTS = 16,
    TEAM_KEY_SIZE = crypto_aead_xchacha20poly1305_ietf_KEYBYTES,
    TEAM_NONCE_SIZE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TEAM_TAG_SIZE = crypto_aead_xchacha20poly1305_ietf_ABYTES,
};

static uint8_t *extend(struct buf *box, size_t len)
{
    return (uint8_t *)buf_extend(box, len);
}

static bool add_sealed_box(struct buf *box, struct span message, const struct key *reader)
{
    uint8_t curve[crypto_box_PUBLICKEYBYTES];
    return crypto_sign_ed25519_pk_to_curve25519(curve, reader->octets) == 0 &&
           crypto_box_seal(extend(box, message.len + crypto_box_SEALBYTES),
                           (const uint8_t *)message.data, message.len, curve) == 0;
}

/* The readers' slots lie at random among the spare ones. */
static bool add_slots(struct buf *box, struct span key, const struct key_list *readers)
{
    size_t order[TEAM_SLOTS] = {0};
    for (uint32_t i = 1; i < TEAM_SLOTS; i++) {
        uint32_t other = randombytes_uniform(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    size_t size = key.len + crypto_box_SEALBYTES;
    for (size_t i = 0; i < TEAM_SLOTS; i++)
        if (order[i] >= readers->count)
            randombytes_buf(extend(box, size), size);
        else if (!add_sealed_box(box, key, &readers->keys[order[i]]))
            return false;
    return true;
}

static bool add_team_box(struct buf *box, const char *inbox, const struct key_list *readers,
                         struct span message)
{
    uint8_t key[TEAM_KEY_SIZE], nonce[TEAM_NONCE_SIZE];
    randombytes_buf(key, sizeof key);
    randombytes_buf(nonce, sizeof nonce);
    buf_add_char(box, TEAM_VERSION);
    bool sealed = add_slots(box, span_make(key, sizeof key), readers);
    buf_add(box, span_make(nonce, sizeof nonce));
    crypto_aead_xchacha20poly1305_ietf_encrypt(
        extend(box, message.len + TEAM_TAG_SIZE), NULL, (const uint8_t *)message.data, message.len,
        (const uint8_t *)inbox, strlen(inbox), NULL, nonce, key);
    sodium_memzero(key, sizeof key);
    return sealed;
}

bool seal_add_draft(struct buf *draft, const char *inbox, const struct manifest *manifest,
                    struct span message)
{
    struct buf box = {0}, text = {0};
    bool team = manifest->readers.count > 0;
    bool sealed = team ? add_team_box(&box, inbox, &manifest->readers, message)
                       : add_sealed_box(&box, message, &manifest->owner);
    if (sealed)
        encoding_add_base64(&text, box.data, box.len);
    buf_printf(draft, "Newsgroups: %s\r\nEncrypted: %s\r\n\r\n", inbox,
               team ? "teambox" : "sealedbox");
    for (struct span rest = buf_span(&text); rest.len; rest = span_skip(rest, LINE_CHARACTERS))
        buf_printf(draft, "%.*s\r\n", SPAN_ARG(span_head(rest, LINE_CHARACTERS)));
    buf_free(&box);
    buf_free(&text);
    return sealed;
}
