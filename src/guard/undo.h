/* Removes what the leaf has added to a served article, when a newsreader sends it back in a
 * subject, a quotation or an edit. */
#ifndef UNSEEN_GUARD_UNDO_H
#define UNSEEN_GUARD_UNDO_H

#include "base/buf.h"

/* Removes our marks from a subject.  written is the signed subject that the reader made it from, if
 * that is known.  What looks like a mark within that, or amid other words, stays. */
void undo_marks(struct buf *subject, struct span written);

/* The words after mark, if the subject starts with it once "Re:" and the other marks are skipped.
 * Else absent. */
struct span undo_after_mark(struct span subject, const char *mark);

/* Removes our footers, quoted or not, from lines that end in LF. */
void undo_footers(struct buf *text);

/* Removes from a follow-up's subject the marks of the warnings that cover its parent, each once.
 * written is the parent's own subject, which stays whole.  Any other such mark is the user's. */
void undo_warnings(struct buf *subject, unsigned warnings, struct span written);

#endif
