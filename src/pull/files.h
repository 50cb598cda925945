/* Which attached files a pull fetches, and what it remembers of that. */
#ifndef UNSEEN_PULL_FILES_H
#define UNSEEN_PULL_FILES_H

#include "pull/download.h"

struct file_tally {
    uint64_t fetched, octets;
    uint64_t missing; /* no peer gave them */
    uint64_t no_room; /* in the budget, or on the disk */
};

struct pull;

/* After the articles: sweeps the store, and fetches the files of letters and what the setting
 * "files" asks for from the peers that were reached.  Only a failure of ours makes it fail. */
MUST_CHECK bool files_pull(struct pull *pull, struct error *error);

/* Whether it is time to ask for a blob again. */
bool files_is_due(const struct file_use *use, int64_t now);

/* Fetches those of a held article's blobs that are not here or are damaged, whatever the settings
 * and earlier tries, from pull->peers.  It fails unless all are then held. */
MUST_CHECK bool files_pull_article(struct pull *pull, const struct article *article,
                                   struct error *error);

#endif
