/* Whom and what the user follows (UN-RFC 0034).  A followed group is stored whatever "keep" says,
 * and its entries are in local.timeline.  It is never named in the public pull.
 *
 * These calls are for a changer of choices/choices.h.  Each says whether anything changed. */
#ifndef UNSEEN_CHOICES_FOLLOWS_H
#define UNSEEN_CHOICES_FOLLOWS_H

#include "choices/choices.h"

#define FOLLOWS_DUE "due"

/* Follows a key, and with it its feed@, which need not exist yet.  label is for listings. */
bool follows_add_person(struct choices *choices, const char *fingerprint, struct span label);

/* Also stops following the groups that were followed only for that key's sake. */
bool follows_remove_person(struct choices *choices, const char *fingerprint);

/* Follows a group for a followed key's sake, unless the user has left that group. */
bool follows_add_feed_of(struct choices *choices, const char *fingerprint, const char *group);

/* Whether that would change anything.  It changes nothing itself. */
bool follows_would_add(const struct choices *choices, const char *group);

/* Follows a group for its own sake, even if the user had left it. */
bool follows_add_group(struct choices *choices, const char *group);

/* Leaves a group.  That is remembered, so that following its owner does not bring it back.  The
 * result tells whether it was followed. */
bool follows_remove_group(struct choices *choices, const char *group);

#endif
