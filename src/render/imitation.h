/* Keeps an author from copying our marks (article/marks.h).  Unicode has too many look-alikes to
 * list, so every character is suspect.  Invisible ones are skipped.  Any other outside ASCII counts
 * as a match for the mark's character at that place, unless it plainly cannot look like it. */
#ifndef UNSEEN_RENDER_IMITATION_H
#define UNSEEN_RENDER_IMITATION_H

#include "base/buf.h"

/* For the clean subject that starts at that offset: where a mark could be read at its start or its
 * end, the brackets become round, as in "(pinned)". */
void imitation_spoil_marks(struct buf *subject, size_t start);

/* Each line that could be read as the first of a footer becomes "(( unseen ))".  The text keeps its
 * length, so an overview line needs no body to be right. */
void imitation_spoil_footers(struct buf *text);

/* Adds a name that an author claims.  Letters, digits, pictographs and ASCII stay.  Any other sign
 * could pass for the "~" of a contact or the "@" of a certified name, and becomes "-". */
void imitation_add_name(struct buf *out, struct span claimed);

#endif
