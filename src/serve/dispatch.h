/* A conversation with one newsreader. */
#ifndef UNSEEN_SERVE_DISPATCH_H
#define UNSEEN_SERVE_DISPATCH_H

#include "serve/client.h"

/* Greets the reader, answers it until it leaves, and calls client_free.  The descriptors stay open.
 */
void dispatch_converse(struct client *client);

/* Adds the reply to one command line, or sets client->done. */
void dispatch_line(struct client *client, struct span line);

#endif
