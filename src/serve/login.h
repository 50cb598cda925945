/* The one password that all readers share, under any user name. */
#ifndef UNSEEN_SERVE_LOGIN_H
#define UNSEEN_SERVE_LOGIN_H

#include "serve/client.h"

/* Reads reader_password_file into service, if that is set.  Fails if TLS would have no password. */
MUST_CHECK bool login_load(struct service *service, struct error *error);

/* Whether this reader is shown nothing until it has logged in; and the reply that says so. */
bool login_is_owed(const struct client *client);
void login_demand(struct client *client);

/* Counts the client among the readers, once it has logged in or need not.  If there are too many,
 * it is sent away. */
MUST_CHECK bool login_take_place(struct client *client);

/* Whether a login would give this reader more than it has. */
bool login_is_offered(const struct client *client);

#endif
