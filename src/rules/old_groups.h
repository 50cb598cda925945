/* Groups from before key ripening, which came with release 0.4.0.  Their manifests have no
 * Key-Ripening and have paid no surcharge, so new nodes refuse them, while older nodes go on
 * carrying the groups.  We refuse them too, unless the setting "old_groups" names the group. */
#ifndef UNSEEN_RULES_OLD_GROUPS_H
#define UNSEEN_RULES_OLD_GROUPS_H

#include "rules/trial.h"

/* Whether the article on trial owes only the postage of that time, and no ripening. */
bool old_groups_exempt(const struct trial *trial);

/* Whether this verdict leaves its group without a manifest, and that setting would mend it. */
bool old_groups_would_help(const struct trial *trial, struct verdict verdict);

#endif
