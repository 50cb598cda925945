/* The opened form of a private article: one unsigned article in the clear, in which the rest of the
 * program finds the usual headers.  It is stored only under the reading key.
 *
 * Message-ID, Newsgroups, Date and Blobs are the outer article's, so a message's Newsgroups is the
 * inbox that it went to.  Author-Key is the sender whose signature holds; an anonymous message has
 * neither that nor From.  The inner article cannot set any of these. */
#ifndef UNSEEN_PRIVATE_PLAIN_H
#define UNSEEN_PRIVATE_PLAIN_H

#include "identity/reading_key.h"
#include "spool/articles.h"

/* author is NULL for an anonymous message. */
void plain_add(struct buf *out, const struct article *outer, const struct article *inner,
               const struct key *author);

/* Reads what plain_add made.  An anonymous message has an author of zeros. */
MUST_CHECK bool plain_parse(struct span text, struct article *article);

/* Opens a stored one into held->raw and held->article, replacing them.  Of held->entry it sets the
 * ID, kind, author and date. */
MUST_CHECK bool plain_open(struct held *held, struct span stored, const struct reading_key *key);

/* Whether the media type of an article is this one, whatever its parameters. */
bool plain_has_type(const struct article *article, const char *type);

#endif
