/* The inner article of a private message or a closed group's post: headers, an empty line and a
 * body.  No node has checked it, and anybody may have written it. */
#ifndef UNSEEN_PRIVATE_INNER_H
#define UNSEEN_PRIVATE_INNER_H

#include "article/article.h"

/* Checks the form.  The result points into text, and has no ID, date or author. */
MUST_CHECK bool inner_parse(struct span text, struct article *inner);

/* Adds the inner article for a draft: From, and all of the draft but what goes outside.  That is
 * Newsgroups and Blobs, and with thread_outside also References and Supersedes. */
void inner_add(struct buf *inner, const struct article *draft, struct span name,
               bool thread_outside);

/* Adds Sender-Key and Sender-Signature, which bind it to this inbox and this one-time key. */
void inner_sign(struct buf *inner, const char *inbox, const struct key *one_time,
                const struct key_pair *sender);

enum inner_sender {
    INNER_ANONYMOUS,
    INNER_SIGNED, /* *sender is set */
    INNER_FORGED, /* it names a sender whose signature is missing or wrong */
};

MUST_CHECK enum inner_sender inner_verify(const struct article *inner, const struct article *outer,
                                          struct key *sender);

#endif
