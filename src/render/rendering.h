/* An article as people read it.  The article, its overview line and each single header are all
 * written from this, so they cannot disagree. */
#ifndef UNSEEN_RENDER_RENDERING_H
#define UNSEEN_RENDER_RENDERING_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "files/attached.h"

/* The first five are in the order of an overview line. */
enum field {
    FIELD_SUBJECT,
    FIELD_FROM,
    FIELD_DATE,
    FIELD_MESSAGE_ID,
    FIELD_REFERENCES,
    FIELD_TO,
    FIELD_BCC,
    FIELD_NEWSGROUPS,
    FIELD_KEYWORDS,
    FIELD_LANGUAGE,
    FIELD_ORGANIZATION,
    FIELD_XREF,
    FIELD_COUNT
};

/* What the reader's program needs. */
struct style {
    bool utf8_headers; /* no encoded words, for lynx and terminals */
    bool dotted_names; /* "." for the "@" of Group IDs, for lynx */
    bool is_printed;   /* by a command: it has no page break, and says if it is hidden */
    bool with_files;   /* held files are MIME parts: the body is then attachments_add_body's */
};

/* Zeroed, it is ready.  It may be filled again and again, which saves allocation. */
struct rendering {
    struct buf fields[FIELD_COUNT];  /* clean lines of UTF-8; an empty one is left out */
    struct buf encoded[FIELD_COUNT]; /* what is sent instead, unless empty */
    struct buf body;                 /* clean lines with CRLF, if it was asked for */
    size_t body_octets, body_lines;  /* as it is sent, whether or not it was */
    bool is_quoted_printable;        /* since it has a line that is too long to send */
    struct buf encoded_body;
    struct buf head; /* all headers, without the empty line */

    /* The held files of the article, and of a post that it shares */
    struct attached files[2 * ATTACHMENT_MAX];
    size_t file_count;
    unsigned warnings;      /* that cover it (article/warning.h), so no picture is shown in line */
    size_t unfetched_count; /* those that are not held */
    const char *state_dir;
    char boundary[MSGID_LENGTH]; /* between the parts; "" if there is only the text */
    struct buf multipart_headers;
};

void rendering_free(struct rendering *rendering);

/* Fill it by rendering_start, the fields and the body, and rendering_finish. */

/* Empties it, and sets what says where and when.  An article with the number 0 gets no Xref. */
void rendering_start(struct rendering *rendering, const struct style *style, const char *group,
                     uint32_t number, const struct msgid *id, int64_t date);

/* Names one more place of the article in its Xref. */
void rendering_add_xref(struct rendering *rendering, const char *group, uint32_t number);

/* name is clean, and has no quotation mark or backslash. */
void rendering_set_from(struct rendering *rendering, const struct style *style, struct span name,
                        struct span address);

/* Adds one more person to To or Bcc.  name is as above, or empty. */
void rendering_add_mailbox(struct rendering *rendering, enum field field, const struct style *style,
                           struct span name, struct span address);

/* Adds clean lines with CRLF to the body. */
void rendering_add_text(struct rendering *rendering, struct span lines);

void rendering_finish(struct rendering *rendering, const struct style *style);

/* The text in lines of at most 998 octets, in the transfer encoding that the head names. */
struct span rendering_body_as_sent(const struct rendering *rendering);

/* Adds its overview line after the number: each field with a tab before it.  A subject is cut
 * where the line would pass 998 octets. */
void rendering_add_overview(struct buf *out, const struct rendering *rendering);

/* Adds the value of any header, or of ":bytes" or ":lines", as it is sent or else as it reads. */
void rendering_add_value(struct buf *out, const struct rendering *rendering, struct span name,
                         bool encoded);

/* Adds the headers that people read, and the body, in lines with LF. */
void rendering_add_for_terminal(struct buf *out, const struct rendering *rendering);

/* The name that a reader is given for a group. */
struct group_id rendering_group_name(const struct style *style, const char *group);

#endif
