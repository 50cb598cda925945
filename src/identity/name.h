/* The name that the user's posts are signed with. */
#ifndef UNSEEN_IDENTITY_NAME_H
#define UNSEEN_IDENTITY_NAME_H

#include "base/buf.h"
#include "config/config.h"
#include "crypto/key.h"

/* Stands in From while there is no name. */
#define NAME_NONE "anonymous"

/* Adds the setting name, or else the name that was imported with key, or else nothing. */
MUST_CHECK bool name_load(const struct config *config, const struct key *key, struct buf *name,
                          struct error *error);

/* Keeps the name that key had in the official client.  An empty one is not kept. */
MUST_CHECK bool name_store(const char *state_dir, const struct key *key, struct span name,
                           struct error *error);

#endif
