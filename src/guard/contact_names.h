/* A contact is shown under the user's own name for them, as "~Far Bo~dvi6" (render/author.h).
 * Newsreaders quote that name, whole or cut short, and it must not leave this machine. */
#ifndef UNSEEN_GUARD_CONTACT_NAMES_H
#define UNSEEN_GUARD_CONTACT_NAMES_H

#include "choices/choices.h"
#include "guard/attribution.h"

/* Takes out those names, and the former ones that a reader may have cached.  Only "~dvi6" stays,
 * but the quoted author gets their public name.  That also replaces "~Far Bo", "~Far" and
 * "Far Bo~dvi6", which the user may have typed; the result says whether there was such a form. */
bool contact_names_hide(struct buf *text, const struct choices *choices,
                        const struct quoted *quoted);

#endif
