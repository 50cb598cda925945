/* The groups in which a council's programs work, and which are not for people to read: its own, and
 * those that its manifest names for claims, proposals, the log, reports, lists and announcements
 * (UN-RFC 0054 section 8, UN-RFC 0061 section 3).  "talk" and "room" are for people. */
#ifndef UNSEEN_SPOOL_MACHINERY_H
#define UNSEEN_SPOOL_MACHINERY_H

#include "spool/articles.h"

/* Whether the group is a council's that names such groups, or is itself so named.  Anyone can found
 * a council, so being named counts only if a member of the group's own council has signed that. */
bool machinery_includes(struct spool *spool, struct group *group);

/* For spool/articles.c and the upgrade: notes the groups that a newly held article names. */
void machinery_note(struct spool *spool, const struct entry *entry, const struct article *article);

#endif
