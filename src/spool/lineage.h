/* The earlier versions of a held post (UN-RFC 0042).  They are kept together as its lineage, which
 * an edit takes over whole, so an edit costs the same however many came before it.  A lineage goes
 * with the article that holds it. */
#ifndef UNSEEN_SPOOL_LINEAGE_H
#define UNSEEN_SPOOL_LINEAGE_H

#include "spool/articles.h"

struct lineage {
    struct msgid id;    /* owns the rows of its versions */
    struct msgid first; /* the version that stands for the post; later edits do not change it */
    int64_t first_date; /* the earliest known of any version */
    uint32_t size;      /* its versions; without any, there is no lineage */
};

/* That of a held article.  For one that has replaced nothing, first is the article itself. */
struct lineage lineage_of(struct spool *spool, const struct entry *holder);

/* Finds the lineage in which the author last replaced this version, in the group. */
MUST_CHECK bool lineage_containing(struct spool *spool, const struct msgid *version, uint32_t group,
                                   const struct key *author, struct lineage *lineage);

enum standing {
    STANDING_HELD,    /* itself, or a later version */
    STANDING_GONE,    /* it was here, and nothing stands in for it */
    STANDING_UNKNOWN, /* it has not come */
};

/* Finds the version of a post that is held.  Only an edit in the group with this index stands in
 * for it; with 0, one in any group.  *current is set for STANDING_HELD. */
enum standing lineage_resolve(struct spool *spool, uint32_t group, const struct msgid *id,
                              struct entry *current);

/* The first version of the post that began an article's thread, as far as the spool knows. */
struct msgid lineage_thread_of(struct spool *spool, const struct article *article);

/* Whether an edit by the author of `version`, in its group and of its kind, has named it. */
bool lineage_has_replaced(struct spool *spool, const struct entry *version);

/* Adds the lineage's versions, each once, newest first as far as is known. */
void lineage_list(struct spool *spool, const struct lineage *lineage, struct msgid_list *ids);

/* To change a lineage, detach it from its holder, add to it, and attach it to the new holder. */
struct lineage lineage_detach(struct spool *spool, const struct entry *holder);
void lineage_attach(struct spool *spool, const struct lineage *lineage, const struct entry *holder);

/* Makes *into the sum of both.  The larger keeps its first version. */
void lineage_merge(struct spool *spool, struct lineage *into, struct lineage other);

/* Records that `edit` replaces a version of this date. */
void lineage_add(struct spool *spool, struct lineage *lineage, const struct msgid *version,
                 int64_t date, const struct entry *edit);

/* For a post that is cancelled: its versions stay replaced, but nothing stands in for them. */
void lineage_end(struct spool *spool, const struct lineage *lineage);

#endif
