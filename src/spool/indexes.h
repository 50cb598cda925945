/* Cancels, shares and key updates, each ranked so that the rules' questions about them take a few
 * steps however many there are.  A group is given by its index. */
#ifndef UNSEEN_SPOOL_INDEXES_H
#define UNSEEN_SPOOL_INDEXES_H

#include "spool/articles.h"

void indexes_add_cancel(struct spool *spool, const struct msgid *target,
                        const struct entry *cancel);

/* Whether a cancel of target is held.  Group 0 stands for any, and so does a NULL author. */
bool indexes_has_cancel(struct spool *spool, const struct msgid *target, uint32_t group,
                        const struct key *author);

/* sharer stands for a share's target and author together. */
void indexes_add_share(struct spool *spool, const struct msgid *sharer, const struct entry *share);

/* The lowest group above `after` that has such a share; or 0. */
uint32_t indexes_next_shared_into(struct spool *spool, const struct msgid *sharer, uint32_t after);

struct epoch {
    uint64_t number;
    struct key member_key;
    bool closes_previous;
};

/* In these, group is what msgid_of gives for the Group ID. */
void indexes_add_epoch(struct spool *spool, const struct msgid *group, const struct epoch *epoch,
                       const struct entry *update);

/* The member key in the last update to have opened that epoch.  False if none has. */
bool indexes_find_epoch(struct spool *spool, const struct msgid *group, uint64_t number,
                        struct key *member_key);

/* The number and the member key of the newest.  False if the group has none. */
MUST_CHECK bool indexes_newest_epoch(struct spool *spool, const struct msgid *group,
                                     struct epoch *epoch);

/* Whether the next epoch has closed it, or a later one has been opened.  *ended_by gets the
 * earliest update that is known to have done so. */
bool indexes_epoch_is_over(struct spool *spool, const struct msgid *group, uint64_t number,
                           struct msgid *ended_by);

/* Adds the updates of the newest epoch and of the one before it. */
void indexes_add_last_epochs(struct spool *spool, const struct msgid *group,
                             struct msgid_list *updates);

#endif
