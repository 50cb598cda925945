/* Which marker decides whether a post is pinned, and whether a thread is closed (UN-RFC 0033
 * sections 3 and 4.2).  Of the markers that count, it is the newest that no other names.  That is
 * worked out as each marker comes, so asking costs the same however many a group has.
 *
 * A moderator's marker counts only while its author moderates, so the answers are made anew when a
 * manifest changes who does. */
#ifndef UNSEEN_SPOOL_DECISIONS_H
#define UNSEEN_SPOOL_DECISIONS_H

#include "spool/ranked.h"
#include "spool/relations.h"

struct marker {
    struct msgid id, target;
    int64_t date;
    bool sets; /* it pins or closes; else it unpins or opens */
};

struct marker decisions_marker_of(const struct article *article, bool sets);

/* Records a marker that has been stored.  kind is RELATION_PIN or RELATION_CLOSING. */
void decisions_add(struct spool *spool, struct group *group, enum relation_kind kind,
                   const struct entry *entry, const struct article *article, bool sets);

/* Whether the group has more markers than this. */
bool decisions_exceed(struct spool *spool, const struct group *group, size_t count);

/* Works out all of the group's decisions from its markers and its current manifest. */
void decisions_remake(struct spool *spool, struct group *group);

/* Whether one of the two has a later date or, with the same, the lower Message-ID. */
bool decisions_is_newer(const struct marker *marker, const struct marker *other);

/* Finds the pin that decides on target.  False if there is none, or an unpin decides. */
MUST_CHECK bool decisions_find_pin(struct spool *spool, const struct group *group,
                                   const struct msgid *target, struct marker *pin);

/* Finds the pin or unpin that decides on target. */
MUST_CHECK bool decisions_find_pin_marker(struct spool *spool, const struct group *group,
                                          const struct msgid *target, struct marker *marker);

/* Finds the marker that decides on a held root's thread, among the moderators' or the author's. */
MUST_CHECK bool decisions_find_closing(struct spool *spool, const struct entry *root,
                                       bool of_moderators, struct marker *marker);

/* Whether a moderator's pin, which replaces these, would decide on its target if it were added. */
bool decisions_would_decide(struct spool *spool, const struct group *group,
                            const struct marker *pin, const struct versions *replaced);

/* Records whether a deciding pin is in force.  It is unless the rules say otherwise, as when its
 * target is cancelled. */
void decisions_set_standing(struct spool *spool, const struct group *group,
                            const struct marker *pin, bool standing);

/* Steps through the group's standing pins, newest first.  Start with a zeroed *place. */
MUST_CHECK bool decisions_next_standing(struct spool *spool, const struct group *group,
                                        struct ranked *place, struct marker *pin);

/* Whether the author of a held root, or a moderator, had closed its thread by this date. */
bool decisions_closed_by(struct spool *spool, const struct entry *root, int64_t date);

/* A thread is known by the first version of its root.  When an edit gives the root another first
 * version, this carries the decisions on the thread over. */
void decisions_carry(struct spool *spool, const struct entry *root, const struct msgid *old_first,
                     const struct msgid *new_first);

#endif
