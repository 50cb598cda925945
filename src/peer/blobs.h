/* Moving blobs to and from a node (UN-RFC 0027 section 6). */
#ifndef UNSEEN_PEER_BLOBS_H
#define UNSEEN_PEER_BLOBS_H

#include "article/blob.h"
#include "peer/peer.h"

enum blob_answer {
    BLOB_CAME,      /* with the right length and hash */
    BLOB_LACKING,   /* the node does not have it */
    BLOB_LATER,     /* the node is still fetching it */
    BLOB_SPOILED,   /* other octets came */
    BLOB_MISSTATED, /* the hash is right, so the length in the article is wrong */
    BLOB_NO_ANSWER, /* the conversation is over */
};

/* Queues the question.  Any number may be on their way. */
void blobs_ask(struct peer *peer, const struct blob_id *id);

/* Reads the answer to the oldest question, which was for this blob, into octets. */
MUST_CHECK enum blob_answer blobs_read(struct peer *peer, const struct blob *blob,
                                       struct buf *octets);

/* Has the node hold a blob for an article that follows on this connection.  *reply is its last
 * word: 245 if it does, else 4xx or 5xx.  False if the conversation is over. */
MUST_CHECK bool blobs_stage(struct peer *peer, const struct blob_id *id, struct span octets,
                            struct reply *reply);

#endif
