/* Whether the user knows the sender of a letter with files.  Only the reading key shows who that
 * is, so the answer is kept with each file's use, for the pulls that lack the key. */
#ifndef UNSEEN_PRIVATE_SENDERS_H
#define UNSEEN_PRIVATE_SENDERS_H

#include "identity/reading_key.h"

/* Brings the field `sender` up to date for the files of all opened letters, in sessions of its own.
 * A sender is known who is the user or a contact, or whom the user has written to. */
MUST_CHECK bool senders_sort(const char *state_dir, const struct key *user,
                             const struct reading_key *key, struct error *error);

#endif
