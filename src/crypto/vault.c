#include "crypto/vault.h"

#include "base/limits.h"
#include "base/pack.h"

#include <sodium.h>

#define MAGIC "UNSVAULT"
#define FORMAT "1"

/* Every pull with a node key pays this, on a small box and within 64 MB, so the memory is an eighth
 * of the official client's and the passes are twice as many.  A costlier vault for the author's key
 * would gain nothing: it has the same passphrase, and a thief would try the cheaper one. */
enum { OUR_PASSES = 6, OUR_KIBIBYTES = 32 * 1024 };

struct vault_header {
    uint64_t passes, kibibytes;
    uint8_t salt[crypto_pwhash_argon2id_SALTBYTES], nonce[crypto_secretbox_NONCEBYTES];
};

static bool derive(uint8_t key[crypto_secretbox_KEYBYTES], const struct vault_header *header,
                   struct span passphrase, struct error *error)
{
    mem_give_back(); /* or what this takes would come on top of all that was freed before */
    if (crypto_pwhash(key, crypto_secretbox_KEYBYTES, passphrase.data, passphrase.len, header->salt,
                      header->passes, (size_t)header->kibibytes * 1024,
                      crypto_pwhash_ALG_ARGON2ID13) == 0)
        return true;
    return error_set(error, EX_TEMPFAIL, "the vault needs %u MiB of free memory",
                     (unsigned)(header->kibibytes / 1024));
}

bool vault_recognise(struct span contents)
{
    return span_starts(contents, MAGIC);
}

bool vault_seal(struct buf *out, struct span secret, struct span passphrase, struct error *error)
{
    struct vault_header header = {.passes = OUR_PASSES, .kibibytes = OUR_KIBIBYTES};
    uint8_t key[crypto_secretbox_KEYBYTES];
    randombytes_buf(header.salt, sizeof header.salt);
    randombytes_buf(header.nonce, sizeof header.nonce);
    if (!derive(key, &header, passphrase, error))
        return false;
    buf_add_text(out, MAGIC FORMAT);
    pack_number(out, header.passes, 4);
    pack_number(out, header.kibibytes, 4);
    pack_octets(out, header.salt, sizeof header.salt);
    pack_octets(out, header.nonce, sizeof header.nonce);
    crypto_secretbox_easy((uint8_t *)buf_extend(out, crypto_secretbox_MACBYTES + secret.len),
                          (const uint8_t *)secret.data, secret.len, header.nonce, key);
    sodium_memzero(key, sizeof key);
    return true;
}

/* Leaves the secretbox in *vault. */
static bool read_header(struct span *vault, struct vault_header *header, struct error *error)
{
    if (!span_eat(vault, MAGIC) || !vault->len)
        return error_set(error, EX_DATAERR, "it is not a vault");
    if (!span_eat(vault, FORMAT))
        return error_set(error, EX_DATAERR, "the vault is of a newer format; upgrade unseen");
    header->passes = unpack_number(vault, 4);
    header->kibibytes = unpack_number(vault, 4);
    unpack_octets(vault, header->salt, sizeof header->salt);
    unpack_octets(vault, header->nonce, sizeof header->nonce);
    if (vault->len < crypto_secretbox_MACBYTES || !header->passes ||
        header->kibibytes * 1024 < crypto_pwhash_argon2id_MEMLIMIT_MIN)
        return error_set(error, EX_DATAERR, "the vault is cut short or damaged");
    if (header->passes > LIMIT_VAULT_PASSES ||
        header->kibibytes > UINT64_C(1024) * LIMIT_VAULT_MEBIBYTES)
        return error_set(error, EX_DATAERR, "the vault asks for more than %d MiB or %d passes",
                         LIMIT_VAULT_MEBIBYTES, LIMIT_VAULT_PASSES);
    return true;
}

bool vault_open(struct span vault, struct span passphrase, struct secret *secret,
                struct error *error)
{
    struct vault_header header = {0};
    uint8_t key[crypto_secretbox_KEYBYTES];
    if (!read_header(&vault, &header, error) || !derive(key, &header, passphrase, error))
        return false;
    uint8_t *plain = secret_extend(secret, vault.len - crypto_secretbox_MACBYTES);
    int result = crypto_secretbox_open_easy(plain, (const uint8_t *)vault.data, vault.len,
                                            header.nonce, key);
    sodium_memzero(key, sizeof key);
    if (result == 0)
        return true;
    secret_free(secret);
    return error_set(error, EX_NOPERM, "wrong passphrase, or a damaged vault");
}
