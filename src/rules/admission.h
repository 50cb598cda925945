/* Whether an article is well labelled, new, timely, and in a group that we carry. */
#ifndef UNSEEN_RULES_ADMISSION_H
#define UNSEEN_RULES_ADMISSION_H

#include "rules/trial.h"

MUST_CHECK struct verdict admission_check_tags(struct trial *trial);
MUST_CHECK struct verdict admission_check_date(struct trial *trial);
MUST_CHECK struct verdict admission_check_new(struct trial *trial);
MUST_CHECK struct verdict admission_check_size(struct trial *trial);
MUST_CHECK struct verdict admission_check_carried(struct trial *trial);

/* Once this has passed, trial->group and trial->manifest are set. */
MUST_CHECK struct verdict admission_check_manifest(struct trial *trial);

/* State is taken at any age (UN-RFC 0017). */
MUST_CHECK struct verdict admission_check_window(struct trial *trial);

#endif
