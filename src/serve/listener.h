/* Where readers come from.  Other machines' are served only with TLS or reader_password_file. */
#ifndef UNSEEN_SERVE_LISTENER_H
#define UNSEEN_SERVE_LISTENER_H

#include "serve/client.h"

/* Serves the one reader on standard input and output.  If standard input is a listening socket, it
 * serves all who connect to that, as listener_serve does. */
MUST_CHECK bool listener_serve_standard(struct service *service, struct error *error);

/* Serves readers at HOST:PORT, each in a thread.  Returns only if it cannot listen. */
MUST_CHECK bool listener_serve(struct service *service, const char *address, struct error *error);

#endif
