/* Checking Wesolowski proofs.  Each call works on the caller's thread, and any thread may call. */
#ifndef UNSEEN_RIPEN_VERIFY_H
#define UNSEEN_RIPEN_VERIFY_H

#include "ripen/proven.h"

/* Whether segment's y is the form start squared so many times. */
MUST_CHECK bool verify_segment(struct form_group *group, const uint8_t start[FORM_SIZE],
                               const struct chain_segment *segment);

/* Whether the segments from number trusted on are key's work.  A forged chain mostly costs one
 * proof, as the longest segment is checked first.  With nothing to check it costs nothing. */
MUST_CHECK bool verify_chain(const struct key *key, const struct chain *chain, size_t trusted);

/* The same for one of many chains: what proven knows is not checked again. */
MUST_CHECK bool verify_chain_with(struct proven *proven, const struct key *key,
                                  const struct chain *chain, size_t trusted);

#endif
