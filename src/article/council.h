/* The "council" field of a manifest, and when one council may follow another (UN-RFC 0054). */
#ifndef UNSEEN_ARTICLE_COUNCIL_H
#define UNSEEN_ARTICLE_COUNCIL_H

#include "crypto/hash.h"
#include "crypto/key.h"

#include <jansson.h>

enum { COUNCIL_MAX_MEMBERS = 16 };

struct member {
    struct key key;
    int64_t joined;
    bool full; /* else on probation */
    bool by_founder;
};

struct founding {
    json_t *json; /* NULL if the council has no founding period */
    int64_t until, size, max_probation;
    bool renounced;
};

/* It points into the JSON that it was read from. */
struct council {
    struct hash hash; /* of the manifest's body, which all copies share */
    struct span prev; /* that of the manifest before, in base64; absent in the genesis */
    int64_t seq, date, max_probation;
    struct founding founding;
    size_t count;
    struct member members[COUNCIL_MAX_MEMBERS];
};

/* Reads the field of a manifest that has this body.  NULL if it is malformed; else free it. */
struct council *council_parse(const json_t *field, struct span body);

/* Adds the prev that the next manifest must have. */
void council_add_link(struct buf *out, const struct council *council);

/* NULL if key is no member, or council is NULL. */
const struct member *council_member(const struct council *council, const struct key *key);

/* Whether the Group ID's fingerprint is this manifest's. */
bool council_names_group(const struct council *genesis, struct span group);

/* In the calls below, before is the current manifest, or NULL if next is the group's first (its
 * genesis). */

/* Whether next may follow before, provided that a quorum posts it.  last_admission is the date of
 * the last manifest up to before that admitted a member, or else of the genesis. */
bool council_may_follow(const struct council *before, const struct council *next,
                        int64_t last_admission);
bool council_admits(const struct council *before, const struct council *next);

/* Whether key's copy of next goes towards the quorum, and how many make one. */
bool council_may_vote(const struct council *before, const struct council *next,
                      const struct key *key);
size_t council_quorum(const struct council *before, const struct council *next);

#endif
