/* One article that the user names, as a newsreader would be shown it. */
#ifndef UNSEEN_CTL_RENDERED_H
#define UNSEEN_CTL_RENDERED_H

#include "config/options.h"
#include "render/render.h"

/* Fills renderer->rendering from the newest version.  For a private article it may ask for the
 * passphrase.  Call render_free either way. */
MUST_CHECK bool rendered_read(const struct invocation *run, const struct msgid *id,
                              struct renderer *renderer, struct error *error);

#endif
