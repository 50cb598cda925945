/* The author's chain, as "key" and "ripen" both see and show it. */
#ifndef UNSEEN_ACTION_RIPENESS_H
#define UNSEEN_ACTION_RIPENESS_H

#include "config/options.h"
#include "ripen/chain.h"

/* Loads the chain.  If the key's ripe@ manifest in the spool has more of it, that is stored first.
 * Trouble with the spool is only a warning. */
bool ripeness_load(const struct invocation *run, const struct key *key, struct chain *chain,
                   struct error *error);

/* How far an unripe key is on its way to level 0, with the segment that is being worked on. */
int ripeness_percent(const struct invocation *run, const struct key *key,
                     const struct chain *chain);

/* Prints a line with the level and the next one. */
void ripeness_print(const struct invocation *run, const struct key *key, const struct chain *chain);

#endif
