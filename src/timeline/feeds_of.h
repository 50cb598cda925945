/* To follow a person is also to follow the feeds that their profile names (UN-RFC 0034). */
#ifndef UNSEEN_TIMELINE_FEEDS_OF_H
#define UNSEEN_TIMELINE_FEEDS_OF_H

#include "choices/choices.h"
#include "spool/spool.h"

/* The public profile of that fingerprint, or NULL.  Release it with json_decref. */
MUST_CHECK json_t *feeds_of_load_profile(struct spool *spool, const char *fingerprint);

/* Follows each named feed in which the person may post, and stops following the ones that a
 * person has lost.  choices is loaded, and is brought up to date.  Call it outside a session. */
MUST_CHECK bool feeds_of_refresh(const char *state_dir, struct choices *choices,
                                 struct error *error);

#endif
