/* The form in which an upgraded leaf names its groups to newsreaders.
 *
 * Before spool format 3 that was "name@fingerprint".  Readers file subscriptions and read marks
 * under the name, so such a leaf must keep the form.  The upgrade records that in the file
 * "group-names" of the state folder, where it outlives a rebuilt spool. */
#ifndef UNSEEN_SPOOL_NAME_FORM_H
#define UNSEEN_SPOOL_NAME_FORM_H

#include "base/error.h"

/* Call it before a spool of this format is upgraded or replaced.  0 stands for no spool. */
MUST_CHECK bool name_form_record(const char *state_dir, unsigned format, struct error *error);

/* Sets *is_dotted, unless the leaf is from before format 3, whether or not it is upgraded yet. */
MUST_CHECK bool name_form_load(const char *state_dir, bool *is_dotted, struct error *error);

#endif
