/* Spares the review from reading back most of what a pull has just stored.  While an article is
 * still in memory, this notes whether the review could find anything in it. */
#ifndef UNSEEN_REVIEW_SIEVE_H
#define UNSEEN_REVIEW_SIEVE_H

#include "base/buf.h"
#include "config/config.h"
#include "spool/articles.h"

/* Set config and zero the rest. */
struct sieve {
    const struct config *config;

    uint64_t first; /* the sequence of the first article that it was shown; or 0 */
    bool has_user;
    struct key user;
    struct buf handles; /* the user's at that time, as for_you_add_handles gives them */
    struct buf bits;    /* one for each sequence from there on */
};

/* An ingest_observer, whose context is the sieve. */
void sieve_note(void *context, struct spool *spool, const struct entry *entry,
                const struct article *article);
void sieve_free(struct sieve *sieve);

/* Moves *sequence past the articles right after it that hold nothing for a user with these handles.
 */
void sieve_skip(const struct sieve *sieve, struct span handles, uint64_t *sequence);

#endif
