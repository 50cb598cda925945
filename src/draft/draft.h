/* The ways into the outbox: a post from a newsreader or a file, and a draft that a command has
 * written.  Nothing here needs a secret. */
#ifndef UNSEEN_DRAFT_DRAFT_H
#define UNSEEN_DRAFT_DRAFT_H

#include "config/config.h"

struct draft_kind;

enum draft_source {
    DRAFT_FROM_FILE,
    DRAFT_FROM_READER, /* its address is remembered, as outbox/aliases.h explains */
};

struct draft_receipt {
    uint32_t number;
    char text[480];     /* for the user: "reaction queued as draft 7" */
    char left_out[160]; /* the names of the headers that are not sent, or "" */
};

/* Decodes raw, checks it against its group's manifest and stores it durably.  What cannot be posted
 * fails with EX_DATAERR and the reason, which may quote the post and is not cleaned.  paths names
 * more files to attach, and ends with NULL; it may be NULL. */
MUST_CHECK bool draft_submit(const struct config *config, enum draft_source source, struct span raw,
                             const char *const *paths, struct draft_receipt *receipt,
                             struct error *error);

/* The same for a draft that is written already: CRLF lines, of which the first is Newsgroups with a
 * Group ID, then other headers, an empty line and a body. */
MUST_CHECK bool draft_queue(const struct config *config, const struct draft_kind *kind,
                            struct span text, struct draft_receipt *receipt, struct error *error);

/* The failure for a post of over LIMIT_POST_OCTETS, which its caller did not read to the end. */
bool draft_too_large(struct error *error);

#endif
