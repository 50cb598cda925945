/* unseen-pull --watch.  One connection waits for a node's announcements (XUN-WATCH, UN-RFC 0008),
 * and each starts an ordinary public pull from that node.  The pulls share a second connection,
 * which stays open, so that they need no round trips to dial. */
#ifndef UNSEEN_PULL_WATCH_H
#define UNSEEN_PULL_WATCH_H

#include "pull/pull.h"

/* Returns only after a failure that trying again would not mend, with the status to exit with. */
int watch_run(const struct config *config, const struct log *log,
              const struct pull_options *options);

#endif
