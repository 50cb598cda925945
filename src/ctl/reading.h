/* How the commands of unseen-ctl read articles: through the catalog, and private ones only with
 * the reading key, for which they may ask for the passphrase. */
#ifndef UNSEEN_CTL_READING_H
#define UNSEEN_CTL_READING_H

#include "catalog/catalog.h"
#include "catalog/who.h"
#include "config/options.h"

#define READING_PRIVATE_OPTION(flag_address)                                                       \
    {                                                                                              \
        "private", .flag = (flag_address), .help = "also private mail and closed groups"           \
    }

/* Zero it first. */
struct reading {
    struct catalog catalog; /* in the style for a terminal, which the caller may replace */
    struct reading_key *key;
};

/* Call reading_end either way. */
MUST_CHECK bool reading_start(struct reading *reading, const struct invocation *run,
                              bool with_private, struct error *error);
void reading_end(struct reading *reading);

/* Fills renderer->rendering from the newest version of one article, private or not.  Call
 * render_free either way. */
MUST_CHECK bool reading_render(const struct invocation *run, const struct msgid *id,
                               struct renderer *renderer, struct error *error);

/* As who_resolve.  It unlocks the private mail if the name must be looked for there. */
MUST_CHECK bool reading_find_person(const struct invocation *run, struct span typed,
                                    struct who *who, struct error *error);

#endif
