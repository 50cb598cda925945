/* What we take from a post as a newsreader sends it or a person saves it.  No other header is read,
 * so none can leak. */
#ifndef UNSEEN_MIME_DECODE_H
#define UNSEEN_MIME_DECODE_H

#include "article/attachment.h"
#include "base/buf.h"
#include "base/error.h"

/* A file as the user gave it. */
struct decoded_file {
    struct buf octets;
    struct buf name, type; /* only for messages and checks; neither is sent */
    struct buf description;
};

/* All but the files is UTF-8 without NUL.  A buf whose data is NULL stands for a header that was
 * not given. */
struct decoded {
    struct buf newsgroups, subject, references, supersedes, control, keywords, language;
    struct buf in_reply_to; /* is also at the end of references */
    struct buf name;        /* from From.  It is for the guards, and never sent */
    struct buf allow;       /* the guards that X-Allow names, with commas */
    struct buf address;     /* from From.  It is for hiding, and never sent */
    struct buf left_out;    /* the names of the headers that were not taken, with commas */
    struct buf text;        /* in lines that end in LF */
    struct buf charset;     /* the label that the text had */
    struct decoded_file files[ATTACHMENT_MAX];
    size_t file_count;
    struct buf to, copies; /* whom To and X-To name, and whom Cc and Bcc do; one on each line */
    struct buf named;      /* those whom the recipients may know of: all but the ones in Bcc */
    struct buf unclear_to; /* why one of those could not be read */
    struct buf resent, resent_named, unclear_resent; /* the same of any Resent- headers */
    bool is_automatic; /* it says Auto-Submitted, as cron's mail does */
    bool has_x_to;     /* which means nothing but a private message */
    bool markdown;
    bool was_signed; /* by OpenPGP or S/MIME, and that signature is left out */
};

/* Fails with EX_DATAERR.  Call decode_free either way. */
MUST_CHECK bool decode_post(struct span raw, struct decoded *post, struct error *error);

/* The same, but it leaves out the text and the files. */
MUST_CHECK bool decode_head(struct span raw, struct decoded *post, struct error *error);

/* Makes the recipients those of the Resent- headers, if it has any, as sendmail(8) does. */
void decode_prefer_resent(struct decoded *post);

/* The place for one more file; NULL, with EX_DATAERR, if there is none. */
MUST_CHECK struct decoded_file *decode_add_file(struct decoded *post, struct error *error);

/* Adds a clean name for a file in messages to the user. */
void decode_add_file_name(struct buf *out, const struct decoded *post, size_t index);

/* Adds the raw value of a header in an attached article, unfolded and trimmed, and decoded if it
 * can be.  Call it only after decode_post, which starts GMime. */
void decode_add_header(struct buf *out, struct span raw);

void decode_free(struct decoded *post);

#endif
