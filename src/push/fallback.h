/* A node from the list need not carry every group, nor any files.  So if it refuses a draft for its
 * group or its files, other nodes are tried. */
#ifndef UNSEEN_PUSH_FALLBACK_H
#define UNSEEN_PUSH_FALLBACK_H

#include "peer/peer_list.h"
#include "push/sender.h"

/* As deliver_draft, but after such a refusal it goes on to other listed nodes.  The sender stays
 * with one that takes the draft, and *others then owns that node.  Free others when the run ends.
 */
MUST_CHECK enum send_result fallback_deliver(struct job *job, struct peer_list *others,
                                             struct error *error);

#endif
