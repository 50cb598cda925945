/* Checking Wesolowski proofs.  Each call works on the caller's thread, and any thread may call. */
#ifndef UNSEEN_RIPEN_VERIFY_H
#define UNSEEN_RIPEN_VERIFY_H

#include "crypto/key.h"
#include "ripen/chain.h"

/* Whether the segments from number trusted on are key's work.  A forged chain mostly costs one
 * proof, as the longest segment is checked first.  With nothing to check it costs nothing. */
bool verify_chain(const struct key *key, const struct chain *chain, size_t trusted);

#endif
