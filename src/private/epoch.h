/* The keys of one epoch of a closed group, and what is made with them (UN-RFC 0004 section 6).  An
 * epoch is the time for which the group uses one secret.  An envelope is that secret, sealed to one
 * member. */
#ifndef UNSEEN_PRIVATE_EPOCH_H
#define UNSEEN_PRIVATE_EPOCH_H

#include "article/article.h"
#include "crypto/box.h"

enum {
    EPOCH_SECRET_SIZE = 32,
    EPOCH_ENVELOPE_SIZE = EPOCH_SECRET_SIZE + BOX_OVERHEAD, /* the secret, sealed to a member */
    EPOCH_TAG_LENGTH = 16,
};

/* Pass it to epoch_wipe afterwards. */
struct epoch_keys {
    uint64_t number;
    uint8_t secret[EPOCH_SECRET_SIZE];
    struct cipher_key cipher;
    struct key_pair member;
};

struct epoch_tag {
    char text[EPOCH_TAG_LENGTH + 1];
};

void epoch_from_secret(struct epoch_keys *keys, uint64_t number,
                       const uint8_t secret[EPOCH_SECRET_SIZE]);
MUST_CHECK bool epoch_from_envelope(struct epoch_keys *keys, uint64_t number, struct span envelope,
                                    const struct box_key *member);
void epoch_wipe(struct epoch_keys *keys);

/* The name of a member's envelope in a key update or grant. */
struct epoch_tag epoch_tag(struct span group, uint64_t number, const struct key *member);

/* The epoch of a key update, a key grant or an encrypted post.  False for anything else. */
MUST_CHECK bool epoch_of_article(const struct article *article, uint64_t *number);

/* Finds a member's envelope in a key update or grant, which takes no secret. */
MUST_CHECK bool epoch_find_envelope(const struct article *control, uint64_t number,
                                    const struct key *member,
                                    uint8_t envelope[EPOCH_ENVELOPE_SIZE]);

/* Adds the encrypted form of a draft, with name for its From. */
void epoch_add_draft(struct buf *out, const struct article *draft, struct span name,
                     const struct epoch_keys *keys);

/* Gives a signed article its Member-Signature, which the author's does not cover. */
void epoch_sign(struct buf *raw, const struct epoch_keys *keys);

/* Adds a post's inner article, unchecked. */
MUST_CHECK bool epoch_open(struct buf *inner, const struct article *outer,
                           const struct epoch_keys *keys);

#endif
