/* Secrets under a passphrase, in the official client's format: "UNSVAULT1", Argon2id's passes and
 * kibibytes, a salt, a nonce and a secretbox.  Call sodium_init first. */
#ifndef UNSEEN_CRYPTO_VAULT_H
#define UNSEEN_CRYPTO_VAULT_H

#include "base/buf.h"
#include "base/error.h"
#include "crypto/secret.h"

/* Whether contents start as a vault of any version does. */
bool vault_recognise(struct span contents);

/* Adds a vault that holds secret.  Fails only for lack of memory. */
bool vault_seal(struct buf *out, struct span secret, struct span passphrase,
                struct error *error) MUST_CHECK;

/* Fills *secret, which must be empty.  The status is EX_NOPERM for a
 * wrong passphrase, and EX_DATAERR for what is cut short, newer or too costly to try. */
bool vault_open(struct span vault, struct span passphrase, struct secret *secret,
                struct error *error) MUST_CHECK;

#endif
