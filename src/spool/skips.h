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

struct skip {
    uint64_t scope; /* of the origin that brought it last */
    int64_t date;   /* the article's */
};

/* remember_until may be SKIPS_FOR_EVER. */
void skips_add(struct spool *spool, const struct msgid *id, struct skip skip,
               int64_t remember_until);

/* Whether the article was skipped.  skip may be NULL. */
bool skips_find(struct spool *spool, const struct msgid *id, struct skip *skip);

/* A skipped pin names this post, so a leaf that kept the group would take it at any age. */
void skips_note_pinned(struct spool *spool, const struct msgid *post);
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
