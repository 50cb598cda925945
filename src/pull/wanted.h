/* Fetches what the user has asked for with the command "fetch". */
#ifndef UNSEEN_PULL_WANTED_H
#define UNSEEN_PULL_WANTED_H

#include "pull/pull.h"

/* Fetches each as --article does, also those that are asked for meanwhile.  One that cannot be had
 * now is logged, and tried again by later pulls for a day.  Only a failure of ours makes it fail.
 */
MUST_CHECK bool wanted_pull(struct pull *pull, struct error *error);

#endif
