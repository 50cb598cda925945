#include "render/cover.h"

#include "article/marks.h"
#include "article/warning.h"
#include "render/hidden_text.h"

/* tin, slrn and Gnus stop at a form feed.  Other readers do not, and need a screenful of lines. */
enum { SPACER_LINES = 30 };

void cover_add_marks(struct buf *out, unsigned warnings)
{
    for (unsigned one = 1; one <= warnings; one <<= 1) {
        if (!(warnings & one))
            continue;
        buf_add_char(out, '[');
        warning_add_words(out, one);
        buf_add_text(out, "] ");
    }
}

void cover_add_lines(struct buf *out, const struct view *view, bool with_break)
{
    buf_add_text(out, MARK_FOOTER "\r\n");
    hidden_text_add_warnings(out, view, MARK_FOOTER_LINE " ", "\r\n");
    if (with_break)
        buf_add_text(out, MARK_FOOTER_LINE " Page down to read it.\r\n");
    for (int i = 0; with_break && i < SPACER_LINES; i++)
        buf_add_text(out, MARK_FOOTER_LINE "\r\n");
    buf_add_text(out, with_break ? MARK_PAGE_BREAK "\r\n" : "\r\n");
}
