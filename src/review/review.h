/* After a pull or an import, each article that has been stored is read once more, for what it means
 * to the user: a name, a reply or a mention for local.replies, or the cause of a notice.
 *
 * That is not part of judging, so it does not depend on the order of arrival.  The spool records
 * how far the reading has come.  When the user gets a key or a name, it starts from the beginning
 * again, which finds what was written to them earlier. */
#ifndef UNSEEN_REVIEW_REVIEW_H
#define UNSEEN_REVIEW_REVIEW_H

#include "review/sieve.h"

/* Adds to *replies how many articles the user is newly shown in local.replies.  It writes nothing
 * unless something is new.  It brings local.timeline up to date too. */
MUST_CHECK bool review_run(const struct config *config, const struct log *log, uint64_t *replies,
                           struct error *error);

/* The same, but it passes over what the sieve has found to be of no interest. */
MUST_CHECK bool review_sifted(const struct sieve *sieve, const struct log *log, uint64_t *replies,
                              struct error *error);

#endif
