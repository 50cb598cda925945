/* Keys and chains from elsewhere.  The path "-" is standard input.  What cannot be read or used
 * fails with EX_DATAERR, and a wrong passphrase with EX_NOPERM. */
#ifndef UNSEEN_IDENTITY_IMPORT_H
#define UNSEEN_IDENTITY_IMPORT_H

#include "crypto/key.h"
#include "identity/passphrase.h"
#include "ripen/chain.h"

struct import_request {
    const char *path; /* of a seed in hex, of recovery words, or of the official client's vault */

    /* For a vault only */
    const char *name;                /* of the identity; NULL for the default one */
    struct passphrase_source source; /* if it gives none that fits, the terminal is asked */
};

struct imported {
    struct key_pair pair;
    struct chain chain; /* not verified; empty if the file has none for this key */

    /* NULL unless the file is a vault.  Its integers are read as reals. */
    json_t *vault;
    const json_t *identity; /* the chosen one of the vault's "identities" */
};

/* Call import_free either way. */
bool import_key(const struct import_request *request, struct imported *imported,
                struct error *error) MUST_CHECK;
void import_free(struct imported *imported);

/* Reads a JSON object with a "ripening" member, such as a ripe@ manifest.  It is not verified. */
bool import_chain(const char *path, struct chain *chain, struct error *error) MUST_CHECK;

#endif
