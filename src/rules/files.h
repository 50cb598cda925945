/* Attachments against what the group allows (UN-RFC 0027 section 5.2). */
#ifndef UNSEEN_RULES_FILES_H
#define UNSEEN_RULES_FILES_H

#include "rules/trial.h"

/* Also sets trial->extra_bits. */
MUST_CHECK struct verdict files_check(struct trial *trial);

#endif
