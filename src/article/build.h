/* Making articles.  Each call takes raw as headers, an empty line and a body, with CRLF.  Headers
 * come in the official client's order, so their order tells nothing about this program. */
#ifndef UNSEEN_ARTICLE_BUILD_H
#define UNSEEN_ARTICLE_BUILD_H

#include "article/article.h"

/* The most octets that a draft may have, with its author's name.  The rest of an article's room is
 * for the signature, postage, ripening and approval.  A submission to moderators must fit again,
 * with its subject a second time, once it is sealed and in base64. */
enum {
    BUILD_MAX_DRAFT = ARTICLE_MAX - 1024,
    BUILD_MAX_SUBMISSION = BUILD_MAX_DRAFT / 78 * 57 - 3072,
};

/* Adds one header line to a head that is being written.  The value is cleaned. */
void build_add_header(struct buf *head, const char *name, struct span value);

/* Replaces a header where it stands, or else adds it last.  An absent value removes it. */
void build_set_header(struct buf *raw, const char *name, struct span value);

/* Adds the signed article for a draft, which starts with Newsgroups.  name is for From, and may be
 * NULL.  The time is rounded down to ten minutes.  It has no postage until build_stamp. */
void build_sign(struct buf *raw, struct span draft, const char *name, int64_t time,
                const struct key_pair *author);

/* The bits that a signed article's stamp is worth. */
int build_postage(struct span raw);

/* Gives it a stamp worth bits, which may take long.  Its Message-ID stays. */
void build_stamp(struct buf *raw, int bits);

#endif
