/* The keys of closed groups (UN-RFC 0004 section 6), and of a council's room (UN-RFC 0054). */
#ifndef UNSEEN_RULES_EPOCHS_H
#define UNSEEN_RULES_EPOCHS_H

#include "rules/trial.h"

MUST_CHECK struct verdict epochs_check_update(struct trial *trial);
void epochs_apply_update(struct trial *trial);

MUST_CHECK struct verdict epochs_check_grant(struct trial *trial);

/* For a post in a closed group. */
MUST_CHECK struct verdict epochs_check_post(const struct trial *trial);

/* Adds the key updates of the last two epochs, which never expire. */
void epochs_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept);

#endif
