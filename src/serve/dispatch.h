/* A conversation with one newsreader. */
#ifndef UNSEEN_SERVE_DISPATCH_H
#define UNSEEN_SERVE_DISPATCH_H

#include "serve/client.h"

/* Greets the reader and answers it until it leaves.  The descriptors stay open. */
void dispatch_converse(const struct service *service, int in_fd, int out_fd);

/* Adds the reply to one command line, or sets client->done. */
void dispatch_line(struct client *client, struct span line);

#endif
