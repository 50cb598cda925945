/* The names of our commands in what we tell the user.  On the system's leaf, "unseen-ctl key new"
 * would make a key for another leaf, so there it must read "unseen-admin key new", and likewise
 * "unseen-admin pull" and "unseen-admin push".  The units and unseen-admin set UNSEEN_ADMIN.
 *
 * So a message never spells out a command: it has "%s", and one of these calls. */
#ifndef UNSEEN_BASE_COMMANDS_H
#define UNSEEN_BASE_COMMANDS_H

#include <stdbool.h>

bool commands_are_for_system(void);

/* What the user types to run unseen-ctl, unseen-pull and unseen-push on this leaf. */
const char *commands_ctl(void);
const char *commands_pull(void);
const char *commands_push(void);

/* The same for the program of that name.  Any other name stays as it is. */
const char *commands_name(const char *program);

#endif
