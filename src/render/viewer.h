/* Who is reading.  Whatever makes one person's view differ from another's belongs here. */
#ifndef UNSEEN_RENDER_VIEWER_H
#define UNSEEN_RENDER_VIEWER_H

#include "choices/choices.h"
#include "config/config.h"
#include "identity/reading_key.h"
#include "outbox/aliases.h"

/* Zeroed, it is a stranger: enough for view_find, but not for the local groups.  One that has been
 * loaded serves one thread. */
struct viewer {
    const char *state_dir;
    const char *keep, *names_group, *root_list_group; /* the settings */
    struct choices choices;
    bool wants_source; /* of Markdown */
    struct config_warnings warnings;
    struct filter_cache *filters; /* see render/filters.h; NULL for a stranger */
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

/* As viewer_load, for one request of many: the choices are parsed only when they differ from *last,
 * which is brought up to date. */
MUST_CHECK bool viewer_load_again(struct viewer *viewer, struct choices *last,
                                  const struct config *config, const struct log *log,
                                  struct error *error);

/* False for a group that "keep" leaves out or that the user has unsubscribed from. */
bool viewer_keeps(const struct viewer *viewer, const char *group);

bool viewer_ignores(const struct viewer *viewer, const struct key *key);

/* The user's key, or NULL while there is none. */
const struct key *viewer_key(const struct viewer *viewer);
bool viewer_is(const struct viewer *viewer, const struct key *key);

#endif
