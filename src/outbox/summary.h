/* For this folder only: what outbox_add needs to know of a large outbox, so that it need not list
 * all drafts for each new one.  It is a cache in the file "outbox/.summary", and is believed only
 * while the drafts' folders are unchanged.  So no call fails: at worst the outbox is listed.  All
 * are made under the outbox's exclusive lock. */
#ifndef UNSEEN_OUTBOX_SUMMARY_H
#define UNSEEN_OUTBOX_SUMMARY_H

#include "outbox/outbox.h"

enum { SUMMARY_FOLDERS = 3 };

/* When each of the drafts' folders last changed */
struct summary_stamp {
    int64_t values[SUMMARY_FOLDERS][3]; /* inode, seconds and nanoseconds */
};

/* True if the outbox has room, and surely no draft that one with this tag would repeat. */
MUST_CHECK bool summary_admits(const char *path, const struct summary_stamp *stamp, uint64_t tag,
                               bool may_recur);

/* Starts anew from a listing.  False if no new summary was made, as for a small outbox. */
MUST_CHECK bool summary_rebuild(const char *path, const struct outbox_list *list);

/* Counts in a draft that has entered, after summary_admits or summary_rebuild said yes. */
void summary_add(const char *path, const struct summary_stamp *stamp, uint64_t tag);

#endif
