/* What stands before a text that has content warnings.  Newsreaders send it back in follow-ups, so
 * it is made of the marks in article/marks.h. */
#ifndef UNSEEN_RENDER_COVER_H
#define UNSEEN_RENDER_COVER_H

#include "render/view.h"

/* Adds the start of a subject for a set of warnings, such as "[gore] [spoiler] ". */
void cover_add_marks(struct buf *out, unsigned warnings);

/* Adds lines with CRLF that say which warnings the post has, and whose they are.  With with_break,
 * what follows them is on another page in any reader. */
void cover_add_lines(struct buf *out, const struct view *view, bool with_break);

#endif
