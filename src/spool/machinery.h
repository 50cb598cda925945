/* The groups that council manifests name for the work of their programs: claims, proposals and the
 * log (UN-RFC 0054 section 8, UN-RFC 0061 section 3).  Talk and the room are for people. */
#ifndef UNSEEN_SPOOL_MACHINERY_H
#define UNSEEN_SPOOL_MACHINERY_H

#include "spool/articles.h"

/* Whether the current manifest of some council names this group so.  Anyone can found a council, so
 * that counts only if the group's own owner, or a member of its council, has signed such a
 * manifest. */
bool machinery_includes(struct spool *spool, struct group *group);

/* For spool/articles.c and the upgrade: notes the groups that a newly held article names. */
void machinery_note(struct spool *spool, const struct entry *entry, const struct article *article);

#endif
