/* Who is reading.  Whatever makes one person's view differ from another's belongs here. */
#ifndef UNSEEN_RENDER_VIEWER_H
#define UNSEEN_RENDER_VIEWER_H

#include "config/config.h"
#include "identity/reading_key.h"
#include "outbox/aliases.h"

/* Zeroed, it is a stranger: enough for view_find, but not for the local groups. */
struct viewer {
    const char *state_dir;
    bool wants_source; /* of Markdown */
    bool has_user;
    struct key user;
    char user_address[ALIAS_MAX + 1]; /* that the user's own posts are shown with, unless "" */

    bool has_private;                      /* "private on" has been run */
    const struct reading_key *reading_key; /* for the caller to set; without it, nothing private */
};

/* Reads what the state folder says of the user.  Call it outside a spool session, once for each
 * request, and call viewer_free either way. */
MUST_CHECK bool viewer_load(struct viewer *viewer, const struct config *config,
                            const struct log *log, struct error *error);
void viewer_free(struct viewer *viewer);

/* The user's key, or NULL while there is none. */
const struct key *viewer_key(const struct viewer *viewer);

#endif
