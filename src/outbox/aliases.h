/* The addresses that the user's newsreaders have posted with.  The user's own posts are served with
 * the newest, since readers cancel no others, and all are taken out of quoted text.  None leaves
 * this machine. */
#ifndef UNSEEN_OUTBOX_ALIASES_H
#define UNSEEN_OUTBOX_ALIASES_H

#include "nntp/address.h"

enum { ALIASES_KEPT = 16, ALIAS_MAX = ADDRESS_MAILBOX_MAX };

/* Newest first; what is unused is "".  Each is ASCII, with an "@", and safe between "<" and ">". */
struct aliases {
    char addresses[ALIASES_KEPT][ALIAS_MAX + 1];
};

bool aliases_load(const char *state_dir, struct aliases *aliases, struct error *error);

/* Makes address the newest, unless it is not of the form above.  Says whether that changed any. */
bool aliases_add(struct aliases *aliases, struct span address);

bool aliases_save(const char *state_dir, const struct aliases *aliases, struct error *error);

#endif
