/* Pins, which keep a post past its group's retention (UN-RFC 0033).  A pin or an unpin is a
 * marker. */
#ifndef UNSEEN_RULES_PINS_H
#define UNSEEN_RULES_PINS_H

#include "rules/trial.h"

MUST_CHECK struct verdict pins_check(struct trial *trial);
void pins_apply(struct trial *trial);

/* A node that keeps posts longer than we do may pin one that is too old for us.  If we have had or
 * refused the target of the pin on trial, this lets it come again and sets trial->reopened. */
void pins_reopen(struct trial *trial);

/* Whether the article on trial is a pin that would be in force, or a version of what one pins. */
bool pins_would_keep(const struct trial *trial);

/* Call it once a post or a cancel of it has come, which may change whether its pin stands. */
void pins_reconsider(const struct trial *trial, const struct msgid *target);

/* The same for every pin that stands. */
void pins_reconsider_all(struct spool *spool, struct group *group);

/* The rest cost the same however many pins the group has had. */

/* Finds the pin in force that pins this held post, or an earlier version of it. */
MUST_CHECK bool pins_find(struct spool *spool, struct group *group, const struct msgid *post,
                          struct msgid *pin);

/* Adds the held posts that are pinned, each as its current version, newest pin first. */
void pins_add_pinned(struct spool *spool, struct group *group, struct msgid_list *pinned);

/* Adds the same, and the pins in force themselves. */
void pins_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept);

#endif
