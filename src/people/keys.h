/* Finding the whole key of a fingerprint. */
#ifndef UNSEEN_PEOPLE_KEYS_H
#define UNSEEN_PEOPLE_KEYS_H

#include "choices/choices.h"
#include "people/names.h"

/* The names of the groups whose manifests show their owner's key, ending with NULL. */
extern const char *const keys_own_groups[];

/* Looks among the contacts, in those groups and in the certificates. */
MUST_CHECK bool keys_find(const struct names *names, const struct choices *choices,
                          const struct fingerprint *fingerprint, struct key *key);

#endif
