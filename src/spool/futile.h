/* What has been learnt about manifests that articles wait for, so that a pull does not fetch or ask
 * again and again in vain.  Each note is forgotten at remember_until. */
#ifndef UNSEEN_SPOOL_FUTILE_H
#define UNSEEN_SPOOL_FUTILE_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "spool/origin.h"

/* The manifest that the origin last sent when it was asked for the group's. */
void futile_note_answer(struct spool *spool, const struct origin *origin, struct span group,
                        const struct msgid *manifest, int64_t remember_until);
bool futile_last_answer(struct spool *spool, const struct origin *origin, struct span group,
                        struct msgid *manifest);

/* Its owner has made the group a site, whose manifest we never take. */
void futile_note_site(struct spool *spool, struct span group, int64_t remember_until);
bool futile_is_site(struct spool *spool, struct span group);

/* The group's manifest was refused for being from before key ripening.  True if that was not known
 * before. */
bool futile_note_old(struct spool *spool, struct span group, const struct msgid *manifest,
                     int64_t remember_until);

/* These find such a group, as long as it has no other manifest: by its ID, by that manifest's, and
 * as the first that sorts after *group. */
bool futile_is_old(struct spool *spool, struct span group);
MUST_CHECK bool futile_old_of(struct spool *spool, const struct msgid *manifest,
                              struct group_id *group);
MUST_CHECK bool futile_next_old(struct spool *spool, struct group_id *group);

#endif
