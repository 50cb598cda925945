/* The outer article of a private message, in its three forms (UN-RFC 0009 section 2.3, 0047). */
#ifndef UNSEEN_PRIVATE_SEALED_H
#define UNSEEN_PRIVATE_SEALED_H

#include "article/manifest.h"
#include "crypto/box.h"

/* Adds a draft for the inbox that this manifest describes, with inner sealed in its body.  Of
 * outside, which may be NULL, it takes the headers that nodes must read.  Unless copy_to is NULL,
 * that key can open it too if the inbox takes sealedbox2.  False if the inbox has no usable key. */
MUST_CHECK bool sealed_add_draft(struct buf *draft, const char *inbox,
                                 const struct manifest *manifest, struct span inner,
                                 const struct article *outside, const struct key *copy_to);

/* Adds the inner article of a sealedbox or a sealedbox2, unchecked. */
MUST_CHECK bool sealed_open(struct buf *inner, const struct article *outer,
                            const struct box_key *reader);

/* The body of any encrypted article is base64 in lines. */
void sealed_add_armour(struct buf *body, struct span octets);
MUST_CHECK bool sealed_read_armour(struct buf *octets, struct span body);

#endif
