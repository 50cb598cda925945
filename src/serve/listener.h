/* Where readers come from.  Without a password, only this machine's are served. */
#ifndef UNSEEN_SERVE_LISTENER_H
#define UNSEEN_SERVE_LISTENER_H

#include "serve/client.h"

/* Serves the one reader on standard input and output. */
MUST_CHECK bool listener_serve_standard(struct service *service, struct error *error);

/* Serves readers at HOST:PORT, each in a thread.  Returns only if it cannot listen. */
MUST_CHECK bool listener_serve(struct service *service, const char *address, struct error *error);

#endif
