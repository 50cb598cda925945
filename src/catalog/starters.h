/* The groups that a newsreader should subscribe to when it first starts. */
#ifndef UNSEEN_CATALOG_STARTERS_H
#define UNSEEN_CATALOG_STARTERS_H

#include "catalog/catalog.h"

/* Of what catalog_list has just given, leaves the local groups, the user's subscriptions and the
 * network's starter groups.  Subscriptions that were imported stand in for the starter groups,
 * since the user may have left those. */
void starters_narrow(const struct catalog *catalog, struct group_summaries *groups);

#endif
