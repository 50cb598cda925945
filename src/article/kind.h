/* The kinds of article, as far as their headers tell.  What the rules do with each kind, and with
 * each control verb, is in rules/rulebook.c. */
#ifndef UNSEEN_ARTICLE_KIND_H
#define UNSEEN_ARTICLE_KIND_H

#include "base/span.h"

/* The spool stores these numbers: add at the end. */
enum article_kind {
    KIND_POST,
    KIND_CHAT,
    KIND_REACTION,
    KIND_ENCRYPTED, /* the true kind is inside */
    KIND_MANIFEST,
    KIND_CONTROL, /* any other */
    KIND_SHARE,   /* a plain one; a share with a comment is a post or a chat line */
};

/* The kind that a Message-Kind header states.  Without one, or with an unknown one, a post. */
enum article_kind article_kind_stated(struct span message_kind);

/* "post", "chat" and so on. */
const char *article_kind_name(enum article_kind kind);

/* A manifest, or any other article with a Control header. */
bool article_kind_is_control(enum article_kind kind);

/* A post or a chat line: its body is its author's own words, in the clear. */
bool article_kind_is_text(enum article_kind kind);

/* One of those, or a plain share: a newsreader shows it as an article of its own. */
bool article_kind_is_readable(enum article_kind kind);

/* Whether two articles may be of the same kind, given that an encrypted one hides its kind. */
bool article_kind_may_equal(enum article_kind a, enum article_kind b);

#endif
