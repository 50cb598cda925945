/* Changing the passphrase of both keys. */
#ifndef UNSEEN_IDENTITY_REKEY_H
#define UNSEEN_IDENTITY_REKEY_H

#include "identity/identity.h"

/* The old passphrase comes from the identity's source, or from the terminal if that one is wrong.
 * The new comes from new_path, or from the terminal if that is NULL.  A crash may leave one key
 * under each, and another run then finishes the change. */
bool rekey_run(struct identity *identity, const char *new_path, struct error *error) MUST_CHECK;

#endif
