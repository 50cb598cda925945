/* The ways into the outbox: a post from a newsreader or a file, and a draft that a command has
 * written. */
#ifndef UNSEEN_DRAFT_DRAFT_H
#define UNSEEN_DRAFT_DRAFT_H

#include "config/config.h"

struct draft_kind;
struct reading_key;
struct revision;

enum draft_source {
    DRAFT_FROM_FILE,
    DRAFT_FROM_READER,   /* its address is remembered, as outbox/aliases.h explains */
    DRAFT_FROM_SENDMAIL, /* it is a private message, whatever its Newsgroups */
};

struct draft_sender {
    enum draft_source source;
    const struct reading_key *key;   /* of a reader that has logged in.  For the other sources it is
                                      * unlocked when it is needed */
    const char *const *paths;        /* more files to attach, ending with NULL; may be NULL */
    const char *const *allowed;      /* the same for names of guards, as in X-Allow */
    struct span recipients;          /* from sendmail's command line, one on each line */
    bool ignores_to;                 /* they stand for those that the headers name */
    const struct revision *revision; /* the draft that it replaces, or NULL */
};

struct draft_receipt {
    uint32_t number;
    char text[480];     /* for the user: "reaction queued as draft 7" */
    char left_out[160]; /* the names of the headers that are not sent, or "" */
};

/* Decodes raw, checks it against its group's manifest and stores it durably.  What cannot be posted
 * fails with EX_DATAERR and the reason, which may quote the post and is not cleaned.  What is
 * private fails with EX_NOPERM for a reader that has not logged in. */
MUST_CHECK bool draft_submit(const struct config *config, const struct draft_sender *sender,
                             struct span raw, struct draft_receipt *receipt, struct error *error);

/* The same for a draft that is written already: CRLF lines, of which the first is Newsgroups with a
 * Group ID, then other headers, an empty line and a body. */
MUST_CHECK bool draft_queue(const struct config *config, const struct draft_kind *kind,
                            struct span text, struct draft_receipt *receipt, struct error *error);

/* Fails as draft_queue would, but stores nothing. */
MUST_CHECK bool draft_check(const struct config *config, const struct draft_kind *kind,
                            struct span text, struct error *error);

/* The failure for a post of over LIMIT_POST_OCTETS, which its caller did not read to the end. */
bool draft_too_large(struct error *error);

#endif
