/* The official client keeps its user's choices in the manifest of state@, encrypted under a key
 * that follows from the seed (UN-RFC 0044).  We read that once, after an import, and never write
 * it. */
#ifndef UNSEEN_PEOPLE_FROM_STATE_H
#define UNSEEN_PEOPLE_FROM_STATE_H

#include "config/config.h"
#include "crypto/key.h"

/* Adds the subscriptions, follows, contacts and ignored keys to the choices, as a vault's are
 * added, and logs how many.  sealed is the manifest's field "state".  If it does not open, that is
 * only logged. */
MUST_CHECK bool from_state_store(const struct config *config, const struct log *log,
                                 struct span sealed, const struct key_pair *user,
                                 struct error *error);

#endif
