/* The one password that all readers share, under any user name. */
#ifndef UNSEEN_SERVE_LOGIN_H
#define UNSEEN_SERVE_LOGIN_H

#include "serve/client.h"

/* Reads reader_password_file into service, if that is set. */
MUST_CHECK bool login_load(struct service *service, struct error *error);

/* Whether a login would give this reader more than it has. */
bool login_is_offered(const struct client *client);

#endif
