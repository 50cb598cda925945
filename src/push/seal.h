/* Encryption to whoever reads an inbox (UN-RFC 0009 section 2.3, UN-RFC 0047 section 4). */
#ifndef UNSEEN_PUSH_SEAL_H
#define UNSEEN_PUSH_SEAL_H

#include "article/manifest.h"

/* Adds the draft of an article that carries message to the inbox with this manifest.  False if a
 * key there is not one that anything can be sealed to. */
MUST_CHECK bool seal_add_draft(struct buf *draft, const char *inbox,
                               const struct manifest *manifest, struct span message);

#endif
