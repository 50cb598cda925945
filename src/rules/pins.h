/* Pins, which keep a post past the window (UN-RFC 0033).  A pin or an unpin is a marker. */
#ifndef UNSEEN_RULES_PINS_H
#define UNSEEN_RULES_PINS_H

#include "rules/trial.h"

MUST_CHECK struct verdict pins_check(struct trial *trial);
void pins_apply(struct trial *trial);

/* Whether the article on trial is a pin that would be in force, or a version of what one pins. */
bool pins_would_keep(const struct trial *trial);

/* Adds the held posts that are pinned, each as its current version, newest pin first. */
void pins_add_pinned(struct spool *spool, struct group *group, struct msgid_list *pinned);

/* Adds the same, and the pins in force themselves. */
void pins_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept);

#endif
