/* Asking a node for articles by ID, and for manifests by group (UN-RFC 0041).  Any number of
 * requests may be on their way, and the answers are read in the same order. */
#ifndef UNSEEN_PEER_REQUEST_H
#define UNSEEN_PEER_REQUEST_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "peer/peer.h"

enum request_answer {
    REQUEST_CAME,      /* without the node's Path and Xref, and unchecked */
    REQUEST_TOO_LARGE, /* to be an article, and passed over */
    REQUEST_LACKING,   /* the node has none; or no manifest other than `last` */
    REQUEST_WITHHELD,  /* by the reply: 431 says to ask again.  The conversation goes on */
    REQUEST_FAILED,    /* the conversation is over */
};

struct manifest_request {
    struct group_id group;
    bool has_last; /* the node's last answer, which it need not send again */
    struct msgid last;
};

void request_article(struct peer *peer, const struct msgid *id);

/* Reads the answer to a NEWNEWS, and adds its Message-IDs to ids.  Other lines are passed over. */
MUST_CHECK bool request_read_ids(struct peer *peer, struct msgid_list *ids);

/* For at most peer->offer.manifests groups. */
void request_manifests(struct peer *peer, const struct manifest_request *wanted, size_t count);

/* Reads how many answers follow a request for so many groups: none if the node declines. */
MUST_CHECK bool request_read_count(struct peer *peer, size_t asked, size_t *answers);

/* Replaces raw with the next answer to "ARTICLE" or "XUN-MANIFESTS".  If reply is NULL, to withhold
 * it is a failure. */
MUST_CHECK enum request_answer request_read(struct peer *peer, const char *step, struct buf *raw,
                                            struct reply *reply);

#endif
