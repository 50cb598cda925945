/* Keys and chains from elsewhere.  The path "-" is standard input.  What cannot be read or used
 * fails with EX_DATAERR, and a wrong passphrase with EX_NOPERM. */
#ifndef UNSEEN_IDENTITY_IMPORT_H
#define UNSEEN_IDENTITY_IMPORT_H

#include "crypto/key.h"
#include "identity/passphrase.h"
#include "ripen/chain.h"

struct import_request {
    const char *path; /* of a seed in hex, or of the official client's vault */

    /* For a vault only */
    const char *name;                /* of the identity; NULL for the default one */
    struct passphrase_source source; /* if it gives none that fits, the terminal is asked */
};

/* The chain is not verified, and is empty if the file has none for this key. */
bool import_key(const struct import_request *request, struct key_pair *pair, struct chain *chain,
                struct error *error);

/* Reads a JSON object with a "ripening" member, such as a ripe@ manifest.  It is not verified. */
bool import_chain(const char *path, struct chain *chain, struct error *error);

#endif
