/* What belongs in local.timeline (UN-RFC 0034 section 6, UN-RFC 0060 section 5.4): all posts of the
 * followed groups, and each post that one of them has shared without a comment, with the replies to
 * it. */
#ifndef UNSEEN_TIMELINE_TIMELINE_H
#define UNSEEN_TIMELINE_TIMELINE_H

#include "spool/lists.h"
#include "spool/overview.h"
#include "spool/relations.h"

#define TIMELINE_GROUP "local.timeline"

/* The list keeps a copy of each post's overview row.  Its posts come from hundreds of groups, and
 * their own rows would take a page of the spool each. */
struct timeline_item {
    struct list_item listed;
    struct span group;
    struct overview row; /* with its number in that group */
    bool by_share;       /* its group is not followed */
};

/* Lists a post, or replaces what is stored with it.  Of listed, only arrived is used. */
void timeline_put(struct spool *spool, const struct timeline_item *item);

/* The item that lists_seek_detail has found.  It points into detail. */
struct timeline_item timeline_item_of(const struct list_item *listed, struct span detail);

/* Whether the timeline has all posts of that group. */
bool timeline_has_group(struct spool *spool, struct span group);

/* Whether it may have any of them. */
bool timeline_may_have_from(struct spool *spool, struct span group);

/* Whether a group is a feed, by its name or by its manifest, which may be NULL. */
bool timeline_is_feed(struct span group, const struct manifest *manifest);

/* Records a held plain share, under the ID that it names. */
void timeline_note_share(struct spool *spool, const struct held *share);

/* The plain shares in the followed groups of a held post, or of a version that it has replaced. The
 * owner of each relation is the share.  Release the result with relations_free. */
struct relations timeline_shares_of(struct spool *spool, const struct group *group,
                                    const struct msgid *post, bool is_edited);

/* Whether the row's post, or one that it answers, has such a share that counts.  With counts NULL,
 * every share does. */
typedef bool timeline_share_test(const void *context, const struct relation *share);
bool timeline_is_shared(struct spool *spool, const struct group *group, const struct overview *row,
                        timeline_share_test *counts, const void *context);

#endif
