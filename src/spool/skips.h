/* Articles that were valid, but not stored, because the user does not keep their group.
 *
 * The public pull treats them as it treats stored articles, so that a node cannot tell what is
 * kept.  If the user later keeps such a group, pull/past.h fetches them again. */
#ifndef UNSEEN_SPOOL_SKIPS_H
#define UNSEEN_SPOOL_SKIPS_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "spool/spool.h"

enum { SKIPS_FOR_EVER = 0 };

/* Call it before skips_add for an article that would expire if it were stored, with the times at
 * which it would then expire and be forgotten. */
void skips_note_expiry(struct spool *spool, const struct msgid *id, int64_t expires,
                       int64_t remember_until);

/* scope is that of the origin which brought it.  remember_until may be SKIPS_FOR_EVER, and counts
 * only if the article is not pinned and its expiry has not been noted. */
void skips_add(struct spool *spool, const struct msgid *id, uint64_t scope, int64_t remember_until);

/* Whether the article was skipped.  *scope gets the latest scope, unless it is NULL. */
bool skips_find(struct spool *spool, const struct msgid *id, uint64_t *scope);

/* A skipped pin names this post, so a leaf that kept the group would take it at any age, and hold
 * it for good.  True if the post would have expired by now; it then no longer counts as skipped. */
MUST_CHECK bool skips_note_pinned(struct spool *spool, const struct msgid *post, int64_t now);
bool skips_is_pinned(struct spool *spool, const struct msgid *post);

/* A group in which at least one article was skipped. */
struct skipped_group {
    struct group_id id;
    uint64_t stamp; /* changes with each further article */
};

void skips_note_group(struct spool *spool, struct span group, const struct msgid *article);

/* Moves *group on to the first that sorts after its ID.  False if there is none. */
MUST_CHECK bool skips_next_group(struct spool *spool, struct skipped_group *group);

/* Forgets the group, unless its stamp has changed. */
void skips_forget_group(struct spool *spool, const struct skipped_group *group);

#endif
