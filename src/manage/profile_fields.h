/* Turns what the user types into a change of their profile (UN-RFC 0022 section 4). */
#ifndef UNSEEN_MANAGE_PROFILE_FIELDS_H
#define UNSEEN_MANAGE_PROFILE_FIELDS_H

#include "manage/change.h"

/* Adds FIELD=VALUE, or for a list FIELD+=VALUE or FIELD-=VALUE, to a change (manage/change.h) of
 * the profile's own fields.  Fails with EX_USAGE or EX_DATAERR. */
MUST_CHECK bool profile_fields_read(json_t *change, struct span argument, struct error *error);

#endif
