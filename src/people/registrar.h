/* Who gives out certified names.  The setting names_group names the registrar's group.  Its owner
 * may hand the job to a council, by a manifest with "moved_to" (UN-RFC 0054 section 14). */
#ifndef UNSEEN_PEOPLE_REGISTRAR_H
#define UNSEEN_PEOPLE_REGISTRAR_H

#include "spool/groups.h"

/* The manifests last as those of groups_manifest do. */
struct registrar {
    const struct manifest *owned;   /* of names_group, if that is held and has an owner; or NULL */
    const struct manifest *council; /* of council_id, if that is held and a council's; or NULL */
    struct group_id council_id;     /* moved_to, or names_group if that is a council's; or "" */
    int64_t moved_on;               /* INT64_MAX unless the owner has handed the job over */
};

struct registrar registrar_find(struct spool *spool, const char *names_group);

/* Where claims go: an inbox, or under a council an open group.  Absent if that is not known. */
struct span registrar_claims_group(const struct registrar *registrar);

#endif
