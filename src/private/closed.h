/* Closed groups, as a member has them.  Their articles are held like any others.  After a pull they
 * are searched for the user's envelopes, which takes no secret.  Once the user's key is at hand,
 * each post whose epoch has an envelope gets an opened copy, and with that its number. */
#ifndef UNSEEN_PRIVATE_CLOSED_H
#define UNSEEN_PRIVATE_CLOSED_H

#include "identity/reading_key.h"
#include "private/epoch.h"
#include "spool/indexes.h"
#include "spool/relations.h"

/* Searches the articles that have come since the last time, in sessions of its own.  Call it before
 * anything expires.  Being let into a group or removed from it gives a notice. */
MUST_CHECK bool closed_search(const char *state_dir, const struct reading_state *reader,
                              struct error *error);

/* Adds the posts for which there is an envelope that has not been tried. */
void closed_list_waiting(struct spool *spool, struct msgid_list *waiting);

/* Opens those, in sessions of its own, and adds to *opened how many readers are now shown. */
MUST_CHECK bool closed_open_waiting(const char *state_dir, const struct key_pair *user,
                                    uint64_t *opened, struct error *error);

/* Makes a held encrypted post its opened copy, as private/plain.h describes it.  It stays as it
 * is if there is none. */
void closed_open_held(struct spool *spool, const struct reading_key *key, struct held *held);

/* Fills in the emoji of reactions to a closed group's post, which the spool does not have in the
 * clear, and leaves out those that cannot be opened. */
void closed_open_reactions(struct spool *spool, const struct reading_key *key,
                           struct relations *reactions);

/* False if the group has no key update. */
MUST_CHECK bool closed_newest_epoch(struct spool *spool, const struct group *group,
                                    struct epoch *newest);

/* Whether the user has an envelope for the group's newest epoch. */
bool closed_is_member(struct spool *spool, const struct group *group);

/* The same, but also true if that envelope has come and closed_search has yet to find it, as during
 * a pull.  It is for whether the user may post. */
bool closed_is_member_by_now(struct spool *spool, const struct group *group,
                             const struct key *user);

/* The keys to post with: those of the group's newest key update.  False if the user lacks them. */
MUST_CHECK bool closed_current_keys(struct spool *spool, const struct group *group,
                                    const struct key_pair *user, struct epoch_keys *keys);

#endif
