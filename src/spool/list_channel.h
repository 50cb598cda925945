/* Channels whose newest valid post is a list that programs go by: of nodes (UN-RFC 0010) or of
 * hierarchies (UN-RFC 0018).  The configuration pins such a channel, and its owner may hand the
 * list on to a council (UN-RFC 0020). */
#ifndef UNSEEN_SPOOL_LIST_CHANNEL_H
#define UNSEEN_SPOOL_LIST_CHANNEL_H

#include "spool/articles.h"

#define LIST_CHANNEL_PROJECT_KEY "ed25519:det5dxevwbk36eds2indrzlazyri3fq3bgdzw6kx4ems3o267sya"

/* The groups that lead from the pinned channel to the council's.  What is not known is empty. */
struct list_groups {
    struct group_id pinned;
    struct group_id council;   /* the pinned channel's moved_to */
    struct group_id successor; /* the channel that the council keeps for this list */
};

/* Follows the hand-overs from the pinned channel, as far as the spool has the manifests.  name is
 * the list's in the council's "lists", such as "nodes". */
struct list_groups list_channel_follow(struct spool *spool, const char *pinned, const char *name);

/* The group's manifest if it is a channel, or else NULL. */
const struct manifest *list_channel_manifest(struct spool *spool, const struct group_id *id);

/* The same, but also NULL if the channel has passed from the key that its ID names to another. */
const struct manifest *list_channel_pinned(struct spool *spool, const struct group_id *id);

/* Says whether body is a valid list.  If it is, it replaces the one that context holds. */
typedef bool list_channel_reader(void *context, struct span body);

/* Leaves the channel's newest valid list in context, and its date in *date.  Lists dated before
 * *date are passed over.  False if there is none, or if manifest is NULL. */
bool list_channel_read(struct spool *spool, const struct group_id *id,
                       const struct manifest *manifest, int64_t *date, list_channel_reader *read,
                       void *context);

/* Whether any held post names the group as a hierarchy's list channel.  Anybody can write such a
 * post, so true proves nothing.  But false saves reading the real lists, and is the answer for most
 * groups. */
bool list_channel_may_be_named(struct spool *spool, struct span group);

/* For this folder: notes the channels that an article names in that way. */
void list_channel_note(struct spool *spool, const struct entry *entry,
                       const struct article *article);

#endif
