/* The rules refuse every avatar@ manifest, as nodes do by default, so that no stranger's picture is
 * stored.  That of a key which the user follows or has looked up is kept all the same, apart from
 * the articles.  The verdict does not change, so a node cannot tell whose those are. */
#ifndef UNSEEN_RULES_AVATARS_H
#define UNSEEN_RULES_AVATARS_H

#include "rules/trial.h"

/* For any article whose signature holds. */
void avatars_note(const struct trial *trial);

#endif
