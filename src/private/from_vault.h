/* What the official client's vault holds of private things. */
#ifndef UNSEEN_PRIVATE_FROM_VAULT_H
#define UNSEEN_PRIVATE_FROM_VAULT_H

#include "identity/import.h"

struct from_vault {
    size_t groups, messages; /* closed groups with a secret; sent messages that were new here */
};

/* Stores the group secrets and the sent mail, sealed to the imported key.  That works before
 * "private on" too, which then opens them. */
MUST_CHECK bool from_vault_store(const char *state_dir, const struct imported *imported,
                                 struct from_vault *taken, struct error *error);

#endif
