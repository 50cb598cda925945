/* Posts that never leave the machine: a command in local.commands, and a cancel in local.outbox. */
#ifndef UNSEEN_SERVE_LOCAL_POST_H
#define UNSEEN_SERVE_LOCAL_POST_H

#include "mime/decode.h"
#include "serve/client.h"

/* Whether a post with these headers names one of the two groups, alone or among others. */
bool local_post_is_meant(const struct decoded *head);

/* Carries it out, and adds a line for the reader to receipt.  Only the headers count, so nothing is
 * ever taken from a quotation.  A refusal is EX_DATAERR, or EX_NOPERM if a login would help. */
MUST_CHECK bool local_post_run(const struct client *client, const struct decoded *head,
                               struct buf *receipt, struct error *error);

/* The text of the article that lists the commands, in lines with CRLF.  Free it. */
char *local_post_list_commands(void);

/* The part of local_post_run that is in local_command.c. */
MUST_CHECK bool local_post_command(const struct client *client, const struct decoded *head,
                                   struct buf *receipt, struct error *error);

#endif
