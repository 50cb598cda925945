/* The members of the user's own closed groups, and the key updates and grants that let them in.
 *
 * The members are those with an envelope for the newest epoch, whichever program sent it.  An
 * envelope's tag can be tested against any key, so a member who was invited elsewhere is found
 * among the keys that the leaf knows. */
#ifndef UNSEEN_PRIVATE_MEMBERS_H
#define UNSEEN_PRIVATE_MEMBERS_H

#include "choices/choices.h"
#include "private/epoch.h"
#include "spool/groups.h"

struct members {
    uint64_t epoch;       /* 0 while the group has none */
    struct key_list keys; /* without the owner; free its keys */
    size_t unknown;       /* envelopes for keys that the leaf does not know */
};

/* For a writing session: remembers the tags of a key update or grant, and the key of a member. */
void members_note_tags(struct spool *spool, const struct article *control, uint64_t epoch);
void members_note_key(struct spool *spool, struct span group, uint64_t epoch,
                      const struct key *member);

/* also is one more key to try, or NULL.  It calls groups_trim. */
struct members members_find(struct spool *spool, const struct choices *choices,
                            const struct group *group, const struct key *owner,
                            const struct key *also);

enum members_control {
    MEMBERS_GRANT,
    MEMBERS_FIRST_UPDATE,
    MEMBERS_CLOSING_UPDATE, /* which ends the epoch before it */
};

/* Adds the draft that gives keys to the owner and to members.  False if one of those is not a valid
 * public key. */
MUST_CHECK bool members_add_draft(struct buf *draft, enum members_control control,
                                  struct span group, const struct epoch_keys *keys,
                                  const struct key *owner, const struct key_list *members);

#endif
