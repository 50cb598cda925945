/* What a node says that it carries (UN-RFC 0055). */
#ifndef UNSEEN_PEER_CARRIES_H
#define UNSEEN_PEER_CARRIES_H

#include "base/buf.h"

/* A zeroed one carries everything, as does a node that does not say. */
struct carries {
    char *names;    /* a wildmat over the part before "@" */
    char *excludes; /* a wildmat over Group IDs */
};

/* Fills a zeroed carries from a node's information.  What cannot be read says nothing. */
void carries_parse(struct carries *carries, struct span json);
void carries_free(struct carries *carries);

bool carries_group(const struct carries *carries, struct span group_id);

/* Whether the node carries something for each pattern that wildmat asks for.  The patterns for
 * which it has nothing are added to missing, with ", " between them. */
bool carries_wildmat(const struct carries *carries, struct span wildmat, struct buf *missing);

#endif
