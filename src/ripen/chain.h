/* A key's ripening (UN-RFC 0025): segments of proved work, each starting where the last ended.
 * Nothing here checks a proof; verify.h does. */
#ifndef UNSEEN_RIPEN_CHAIN_H
#define UNSEEN_RIPEN_CHAIN_H

#include "base/buf.h"

#include <jansson.h>

enum { FORM_SIZE = 100, CHAIN_MAX_SEGMENTS = 64, CHAIN_UNRIPE = -1, CHAIN_TOP_LEVEL = 4 };

struct chain_segment {
    uint64_t iterations;
    uint8_t y[FORM_SIZE], proof[FORM_SIZE];
};

struct chain {
    size_t count;
    struct chain_segment segments[CHAIN_MAX_SEGMENTS];
};

/* The end of a segment, and the iterations of the whole chain up to there. */
struct chain_point {
    uint64_t iterations;
    uint8_t y[FORM_SIZE];
};

/* Reads the "ripening" object of a manifest, as loosely as nodes do.  NULL is malformed. */
MUST_CHECK bool chain_from_json(const json_t *ripening, struct chain *chain);

/* The same for its "segments" array alone.  After a failure of either, the chain is empty. */
MUST_CHECK bool chain_from_segments(const json_t *segments, struct chain *chain);

/* A new "ripening" object. */
json_t *chain_to_json(const struct chain *chain);

/* Reads a Key-Ripening value.  A count past 64 bits gives 0 iterations, which no chain has. */
MUST_CHECK bool chain_parse_point(struct span header_value, struct chain_point *point);

/* Adds the Key-Ripening value for the end of chain, which must not be empty. */
void chain_add_point(struct buf *out, const struct chain *chain);

bool chain_has_point(const struct chain *chain, const struct chain_point *point);

/* The sum over all segments, or UINT64_MAX if it is larger. */
uint64_t chain_iterations(const struct chain *chain);

/* The octets of a chain that are in use.  A manifest's chain has room for no more, so copy it with
 * chain_copy and not by assignment. */
size_t chain_size(const struct chain *chain);
void chain_copy(struct chain *to, const struct chain *from);

/* How many leading segments are equal. */
size_t chain_shared(const struct chain *a, const struct chain *b);

/* The encoded form from which segment number index starts; index may be the count. */
const uint8_t *chain_start(const struct chain *chain, size_t index);

/* 0 to CHAIN_TOP_LEVEL, or CHAIN_UNRIPE. */
int chain_level(uint64_t iterations);

/* The iterations at which a level from 0 to CHAIN_TOP_LEVEL begins. */
uint64_t chain_threshold(int level);

/* The bits of postage that a level adds.  CHAIN_UNRIPE pays as level 0. */
int chain_surcharge(int level);

/* The length of the segment to follow so many iterations; 0 at the top level. */
uint64_t chain_next_length(uint64_t iterations);

#endif
