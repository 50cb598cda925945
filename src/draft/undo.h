/* Newsreaders send our rendering back, in subjects, quotations and edits.  These take it out. */
#ifndef UNSEEN_DRAFT_UNDO_H
#define UNSEEN_DRAFT_UNDO_H

#include "choices/choices.h"
#include "draft/attribution.h"

/* Removes our marks from a subject. */
void undo_marks(struct buf *subject);

/* The words after mark, if the subject starts with it, "Re:" and the other marks aside.  Else
 * absent. */
struct span undo_after_mark(struct span subject, const char *mark);

/* Removes our footers, quoted or not, from lines that end in LF. */
void undo_footers(struct buf *text);

/* Replaces an address, in any letter case, wherever it is not part of a longer one. */
void undo_address(struct buf *text, const char *address, const char *stand_in);

/* Takes out the user's own names for contacts (render/author.h), of which only the start of the
 * fingerprint stays.  The quoted author gets its public name instead, also where a reader has cut
 * the contact's name short. */
void undo_contact_names(struct buf *text, const struct choices *choices,
                        const struct quoted *quoted);

#endif
