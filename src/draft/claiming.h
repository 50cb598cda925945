/* What the two kinds of draft that go to the registrar of names share.  Such a draft says only
 * which claim it is for, by a subject such as "renew bodil".  The claim itself is in the upkeep
 * file (people/claims.h), and is looked up when the draft is sent. */
#ifndef UNSEEN_DRAFT_CLAIMING_H
#define UNSEEN_DRAFT_CLAIMING_H

#include "draft/kinds.h"
#include "people/claims.h"

/* Begins the renewal of each of the user's names that is due, and queues a draft for each claim
 * whose next step is due.  For a changer of people/upkeep.h. */
MUST_CHECK bool claiming_queue_due(const struct config *config, struct upkeep *upkeep,
                                   struct error *error);

/* Finds the claim that a draft of this sort is for, and its stage by the peer's time.  Addresses
 * the draft to the group that now takes claims.  SEND_NEEDLESS if no such step is left to take. */
MUST_CHECK enum send_result claiming_look_up(struct sending *sending, enum claim_draft sort,
                                             struct claim *claim, enum claim_stage *stage,
                                             struct error *error);

/* Records that a node has taken the draft's article.  nonce is that of a commit, and NULL for a
 * reveal or a letter. */
MUST_CHECK enum send_result claiming_record(const struct sending *sending, const uint8_t *nonce,
                                            struct error *error);

#endif
