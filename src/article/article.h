/* An article's headers and body (UN-RFC 0002).  A struct article is a view: its spans point into
 * the octets that it was parsed from, and it owns nothing. */
#ifndef UNSEEN_ARTICLE_ARTICLE_H
#define UNSEEN_ARTICLE_ARTICLE_H

#include "article/kind.h"
#include "article/msgid.h"
#include "article/verdict.h"
#include "crypto/key.h"

enum { ARTICLE_MAX = 65536, ARTICLE_MAX_VERSIONS = 32 };

struct article {
    struct span raw, head, body;

    /* Trimmed values; absent where the header is. */
    struct span version, message_id, group, date_text, author_key, signature, stamp, ripening, from,
        subject, references, supersedes, control, encrypted, message_kind, blobs, tags, language,
        share_of, share_group, reaction, comment_days, page;

    struct msgid id;
    struct key author;
    bool dated; /* whether Date could be read */
    int64_t date;
    enum article_kind kind;
    struct span verb, argument; /* Control's first word, and all after it */

    /* No part of the article: what its Markdown comes to when laid out (render/markdown.h).  It is
     * set only on an article's way into the spool, which keeps it in the overview. */
    struct span outline;
};

/* Checks size and form, up to a well-formed ID and key, but no signature.  A Path or Xref is a
 * fault: remove them first. */
MUST_CHECK struct verdict article_parse(struct span raw, struct article *article);

/* Only cuts raw into head and body and finds the values above, for what is not signed yet. */
MUST_CHECK struct verdict article_split(struct span raw, struct article *article);

/* The view of an article or a draft that we made, or that has been checked since it was read.  It
 * has its ID, author and date if its headers do.  Malformed headers would be our bug, and abort. */
struct article article_ours(struct span raw);

/* Removes the Path and Xref that a node adds for readers. */
void article_strip_transport(struct buf *raw);

/* Takes the next header from *head, which starts as an article's head. */
bool article_next_header(struct span *head, struct span *name, struct span *value);

/* Any header's value, by its name in any case; absent if there is none. */
struct span article_header(const struct article *article, const char *name);

/* The first and the last of References; empty without any. */
struct span article_root(const struct article *article);
struct span article_parent(const struct article *article);

struct versions {
    size_t count;
    struct msgid ids[ARTICLE_MAX_VERSIONS];
};

/* What Supersedes names (UN-RFC 0042); none if the header is absent or malformed. */
struct versions article_versions(const struct article *article);

/* Refuses a malformed Supersedes. */
MUST_CHECK struct verdict article_check_versions(const struct article *article);

bool article_versions_have(const struct versions *versions, const struct msgid *id);

/* For an edit, the ID of the first version that its Supersedes names, unchecked.  For any other
 * article, its own ID. */
struct msgid article_first_version(const struct article *article);

#endif
