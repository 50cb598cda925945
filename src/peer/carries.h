/* What a node says that it carries (UN-RFC 0055). */
#ifndef UNSEEN_PEER_CARRIES_H
#define UNSEEN_PEER_CARRIES_H

#include "base/buf.h"

#include <jansson.h>

/* A zeroed one carries everything, as does a node that does not say. */
struct carries {
    char *names;       /* a wildmat over the part before "@"; key-bound groups need not match it */
    char *excludes;    /* a wildmat over Group IDs */
    bool no_key_bound; /* it carries no feeds, inboxes or the like */
};

/* How much a node has of the groups that one pattern asks for.  More is greater. */
enum coverage { COVERS_NOTHING, COVERS_PART, COVERS_ALL };

/* Fills a zeroed carries from a node's information.  What cannot be read says nothing. */
void carries_from_json(struct carries *carries, const json_t *information);

/* In the form that carries_from_json reads. */
json_t *carries_to_json(const struct carries *carries);

/* Leaves it zeroed. */
void carries_free(struct carries *carries);

bool carries_group(const struct carries *carries, struct span group_id);

/* For one of the patterns in wildmat.  A pattern that asks for nothing, such as one with "!", gives
 * COVERS_ALL. */
enum coverage carries_coverage(const struct carries *carries, struct span wildmat,
                               struct span pattern);

/* Whether the node carries something for each pattern that wildmat asks for.  The patterns for
 * which it has nothing are added to missing, with ", " between them. */
bool carries_wildmat(const struct carries *carries, struct span wildmat, struct buf *missing);

#endif
