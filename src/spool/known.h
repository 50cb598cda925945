/* The groups that the user does not keep, each by its newest manifest, so that they can be found
 * and subscribed to.  These manifests are not held articles: only rules/skipped.h judges by them.
 */
#ifndef UNSEEN_SPOOL_KNOWN_H
#define UNSEEN_SPOOL_KNOWN_H

#include "article/group_id.h"
#include "article/manifest.h"
#include "spool/spool.h"

/* raw is the manifest's article. */
void known_put(struct spool *spool, struct span id, struct span raw);
void known_remove(struct spool *spool, struct span id);
bool known_has(struct spool *spool, struct span id);

/* Its owner has removed the group, which then has no manifest here. */
void known_mark_removed(struct spool *spool, struct span id);
bool known_is_removed(struct spool *spool, struct span id);

/* The manifest's article, valid until the next of these calls; empty if there is none. */
struct span known_article(struct spool *spool, struct span id);

/* NULL if the group is not known.  Release the result with manifest_free. */
MUST_CHECK struct manifest *known_manifest(struct spool *spool, struct span id);

/* Moves *id on to the first known group that sorts after it.  False if there is none.  Of key-bound
 * groups only feeds count, since the others are not for reading. */
MUST_CHECK bool known_next(struct spool *spool, struct group_id *id);

/* The avatar@ manifests of rules/avatars.h, which the calls above never give. */
void known_put_avatar(struct spool *spool, const struct fingerprint *owner, struct span raw);
MUST_CHECK struct manifest *known_avatar(struct spool *spool, const struct fingerprint *owner);

#endif
