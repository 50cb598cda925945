/* The one table of kinds and control verbs: how each is checked and applied.  rules.c runs the
 * checks that all have in common, and the row's in their place among them. */
#ifndef UNSEEN_RULES_RULEBOOK_H
#define UNSEEN_RULES_RULEBOOK_H

#include "rules/trial.h"

/* What may follow a verb.  With anything else it is not that verb, but an unknown one. */
enum takes { TAKES_ONE_WORD, TAKES_NOTHING, TAKES_ANYTHING };

/* State is what a new leaf needs of a group, however old it is (UN-RFC 0017). */
enum state {
    STATE_NEVER,
    STATE_ALWAYS,
    STATE_WHILE_IN_FORCE, /* as rules/pins.h decides */
};

struct kind_rules {
    /* A row is for a control verb, or without one for a kind. */
    const char *verb;
    enum takes takes;
    enum article_kind kind;

    /* For a kind, check is asked only where the group is neither closed nor an inbox. */
    struct verdict (*check)(struct trial *trial);
    void (*apply)(struct trial *trial); /* once it is stored; may be NULL */

    /* It needs no manifest in force.  Its check then sees to files and fees as well. */
    bool stands_alone;
    /* It has effect only while its author moderates, so a restore may let it in: see waivers.h. */
    bool waivable;
    /* Of a pair of markers, it is the one that sets what the other lifts: see markers.h. */
    bool sets;
    /* It ends its group, which matters even in a group that the user does not keep. */
    bool removes_group;
    /* Its argument is an epoch, and its body has that epoch's secret for members. */
    bool has_envelopes;

    /* What waits for the group is judged again.  What waits for the article itself always is. */
    bool wakes_group;

    enum state state;
    /* Adds those of a group's articles that expiry must spare for this row's sake; may be NULL. */
    void (*add_kept)(struct spool *spool, struct group *group, struct msgid_list *kept);
};

/* Never NULL: an unknown verb has a row that refuses it. */
const struct kind_rules *rulebook_find(const struct article *article);

/* The same from the value of a Control header alone. */
const struct kind_rules *rulebook_find_control(struct span control);

/* Adds the group's state other than its current manifest. */
void rulebook_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept);

#endif
