/* The groups that a newsreader should subscribe to when it first starts. */
#ifndef UNSEEN_CATALOG_STARTERS_H
#define UNSEEN_CATALOG_STARTERS_H

#include "catalog/catalog.h"

/* Narrows a list from catalog_list to the local groups, the user's subscriptions and the network's
 * starter groups.  If subscriptions were imported, the starter groups are left out, since the user
 * may have left them on purpose. */
void starters_narrow(const struct catalog *catalog, struct group_summaries *groups);

#endif
