/* What the official client's vault holds of its user's choices, and of people's names. */
#ifndef UNSEEN_PEOPLE_VAULT_CHOICES_H
#define UNSEEN_PEOPLE_VAULT_CHOICES_H

#include "config/config.h"

#include <jansson.h>

/* How many of each the vault has that hold here now. */
struct vault_choices {
    size_t groups, feeds, contacts, ignored;
    size_t uncovered; /* groups and feeds that the setting "groups" does not cover */
};

/* Adds them to the choices, and the name certificates to the spool.  What the user has already
 * chosen here stays as it is, so doing it again is harmless.  vault may be NULL. */
MUST_CHECK bool vault_choices_store(const struct config *config, const json_t *vault,
                                    struct vault_choices *taken, struct error *error);

/* Logs what was taken, if anything. */
void vault_choices_tell(const struct log *log, const struct vault_choices *taken);

#endif
