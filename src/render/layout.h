/* Lays out clean text for a fixed-width screen: wrapped paragraphs and aligned tables. */
#ifndef UNSEEN_RENDER_LAYOUT_H
#define UNSEEN_RENDER_LAYOUT_H

#include "base/buf.h"

/* What stands between these two is never broken.  They are not shown, and clean text has neither.
 */
#define LAYOUT_KEEP '\1'
#define LAYOUT_KEPT '\2'

/* Set out and limit, and zero the rest. */
struct layout {
    struct buf *out;   /* gets lines with CRLF */
    size_t limit;      /* once out is longer than this, nothing more is added */
    struct buf indent; /* starts each line, such as "> " or a list's spaces */
    struct buf lead;   /* starts the next line instead, such as with a bullet; as long as indent */
};

void layout_free(struct layout *layout);

/* Makes the indentation longer: by lead for the next line, and by as long an indent after that. */
void layout_indent(struct layout *layout, const char *lead, const char *indent);

/* Cuts the indentation back to this length. */
void layout_outdent(struct layout *layout, size_t len);

/* Adds one line as it is. */
void layout_add_line(struct layout *layout, struct span line);

/* Adds lines that are separated by LF, and wraps those that are too long for a terminal. */
void layout_add_wrapped(struct layout *layout, struct span lines);

/* Undoes wrapping within words, ours or the author's.  Takes from *text all up to the next line
 * that starts with a Chinese or Japanese character, and drops that line break and the indentation.
 */
struct span layout_take_unbroken(struct span *text);

/* Adds a table.  In cells, each cell ends in a tab and each row in LF.  alignments has a letter for
 * each column: 'l', 'c' or 'r'.  The first row is the heading. */
void layout_add_table(struct layout *layout, struct span cells, struct span alignments);

#endif
