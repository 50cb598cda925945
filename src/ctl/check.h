/* What "check" does, for "backup" too. */
#ifndef UNSEEN_CTL_CHECK_H
#define UNSEEN_CTL_CHECK_H

#include "base/log.h"

#include <stdint.h>

struct check_counts {
    uint64_t articles, files;
};

/* Checks the spool and the attached files of any state folder.  Each damaged file is named in the
 * log, unless that is NULL. */
MUST_CHECK bool check_state(const char *state_dir, const struct log *log,
                            struct check_counts *counts, struct error *error);

#endif
