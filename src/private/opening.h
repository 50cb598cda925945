/* Opens the mail and the closed groups' posts that have come, and counts them. */
#ifndef UNSEEN_PRIVATE_OPENING_H
#define UNSEEN_PRIVATE_OPENING_H

#include "config/config.h"
#include "private/mailbox.h"

struct opening {
    struct mailbox_tally mail;
    uint64_t posts; /* of closed groups, that readers are now shown */
};

struct private_counts {
    uint32_t mail, new_mail; /* in local.mail */
    uint64_t unopened;       /* messages and closed groups' posts that wait for the passphrase */
    uint64_t unreadable;
    uint64_t files_waiting; /* as mailbox_files_waiting */
    uint32_t groups;        /* the closed groups that the user is a member of */
};

/* Stores the envelopes that have come and, unless user is NULL, opens all that waits.  It does
 * nothing before "private on".  Call it with no session open. */
MUST_CHECK bool opening_run(const char *state_dir, const struct key_pair *user,
                            struct opening *opening, struct error *error);

MUST_CHECK bool opening_count(const char *state_dir, struct private_counts *counts,
                              struct error *error);

/* Says whether id is a private message or an opened post of a closed group, or may be a submitted
 * post; and then its state. */
MUST_CHECK bool opening_state(const char *state_dir, const struct msgid *id, bool *is_private,
                              enum mail_state *state, struct error *error);

/* The reading key for a command: by reader_password_file if that fits, else by the passphrase.
 * Unless may_ask, it fails with EX_CONFIG where it would have to ask at the terminal. */
MUST_CHECK struct reading_key *opening_unlock(const struct config *config, bool may_ask,
                                              struct error *error);

/* The same by reader_password_file alone, which must be set; EX_NOPERM if it does not fit. */
MUST_CHECK struct reading_key *opening_unlock_by_file(const struct config *config,
                                                      struct error *error);

#endif
