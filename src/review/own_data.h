/* Which articles get a spare copy, because they may never be fetched again.  These are the ones
 * that expiry keeps, which nodes drop sooner or later, and the posts of the user's closed groups,
 * whose old epochs nodes may no longer serve. */
#ifndef UNSEEN_REVIEW_OWN_DATA_H
#define UNSEEN_REVIEW_OWN_DATA_H

#include "render/viewer.h"
#include "spool/articles.h"

/* archive is the setting, or NULL.  Returns the octets that it has added to the spool. */
size_t own_data_keep(struct spool *spool, const struct viewer *viewer, const char *archive,
                     const struct held *held);

#endif
