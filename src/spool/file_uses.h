/* Which held articles name which blobs.  A blob stays on disk for as long as it has a use, and a
 * use remembers how its fetching went. */
#ifndef UNSEEN_SPOOL_FILE_USES_H
#define UNSEEN_SPOOL_FILE_USES_H

#include "article/blob.h"
#include "spool/articles.h"

/* The group of a private message, which is kept apart from all groups. */
enum { FILE_USE_MAIL = 0 };

/* The next_try of a blob that came, or that there is no point in asking for. */
#define FILE_USE_SETTLED INT64_C(0x7FFFFFFFFF)

/* Who sent the letter that a file is in (private/senders.h).  Stored numbers: add at the end. */
enum file_sender {
    FILE_SENDER_UNSORTED,
    FILE_SENDER_STRANGER,
    FILE_SENDER_KNOWN,
    FILE_SENDER_IGNORED
};

struct file_use {
    struct blob blob;
    struct msgid article;
    uint32_t group; /* its index, or FILE_USE_MAIL */
    int64_t date;   /* the article's */
    uint8_t tries;  /* pulls in which no peer had it */
    int64_t next_try;
    enum file_sender sender;
};

/* Records what an article's Blobs names, and forgets it again.  spool/articles.c calls both. */
void file_uses_add(struct spool *spool, uint32_t group, const struct article *article);
void file_uses_drop(struct spool *spool, uint32_t group, const struct msgid *article);

/* Stores tries, next_try and sender, unless the article has gone meanwhile. */
void file_uses_update(struct spool *spool, const struct file_use *use);

/* Calls visit for each use of that blob, or with NULL of any, until it returns false.  The uses of
 * one blob come together. */
void file_uses_walk(struct spool *spool, const struct blob_id *blob,
                    bool (*visit)(void *context, const struct file_use *use), void *context);

#endif
