/* An article's headers and body (UN-RFC 0002).  A struct article is a view: its spans point into
 * the octets that it was parsed from, and it owns nothing. */
#ifndef UNSEEN_ARTICLE_ARTICLE_H
#define UNSEEN_ARTICLE_ARTICLE_H

#include "article/msgid.h"
#include "article/verdict.h"
#include "crypto/key.h"

enum { ARTICLE_MAX = 65536, ARTICLE_MAX_VERSIONS = 32 };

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

struct article {
    struct span raw, head, body;

    /* Trimmed values; absent where the header is. */
    struct span version, message_id, group, date_text, author_key, signature, stamp, ripening, from,
        subject, references, supersedes, control, encrypted, message_kind, blobs, tags, language,
        share_of, comment_days, page;

    struct msgid id;
    struct key author;
    bool dated; /* whether Date could be read */
    int64_t date;
    enum article_kind kind;
    struct span verb, argument; /* Control's first word, and all after it */
};

/* Checks size and form, up to a well-formed ID and key, but no signature.  A Path or Xref is a
 * fault: remove them first. */
struct verdict article_parse(struct span raw, struct article *article);

/* Only cuts raw into head and body and finds the values above, for what is not signed yet. */
struct verdict article_split(struct span raw, struct article *article);

/* Removes the Path and Xref that a node adds for readers. */
void article_strip_transport(struct buf *raw);

/* Takes the next header from *head, which starts as an article's head. */
bool article_next_header(struct span *head, struct span *name, struct span *value);

/* Any header's value, by its name in any case; absent if there is none. */
struct span article_header(const struct article *article, const char *name);

bool article_kind_is_control(enum article_kind kind);
const char *article_kind_name(enum article_kind kind);

/* Whether it is a control article with this verb and exactly one argument. */
bool article_commands(const struct article *article, const char *verb);

/* The first and the last of References; empty without any. */
struct span article_root(const struct article *article);
struct span article_parent(const struct article *article);

struct versions {
    size_t count;
    struct msgid ids[ARTICLE_MAX_VERSIONS];
};

/* What Supersedes names (UN-RFC 0042); none if the header is absent or malformed. */
struct verdict article_versions(const struct article *article, struct versions *versions);
bool article_versions_have(const struct versions *versions, const struct msgid *id);

#endif
