/* What has been learnt about manifests that articles wait for, so that a pull does not fetch or ask
 * again and again in vain.  Each note is forgotten at remember_until. */
#ifndef UNSEEN_SPOOL_FUTILE_H
#define UNSEEN_SPOOL_FUTILE_H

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

#endif
