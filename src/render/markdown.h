/* Markdown (UN-RFC 0031) as text for a newsreader.  Escapes, entities and shortcodes become what
 * they stand for, paragraphs are wrapped and tables aligned.  Code and link targets stay exact, and
 * the marks that read well as they are stay too: "#", ">", bullets, "*" and backticks.  No word of
 * the source is lost, other than the labels that tie links to their definitions. */
#ifndef UNSEEN_RENDER_MARKDOWN_H
#define UNSEEN_RENDER_MARKDOWN_H

#include "render/view.h"

/* Adds clean lines with CRLF.  A text that is nested very deeply, or would grow manyfold, is added
 * as it was written. */
void markdown_add_text(struct buf *out, struct span source);

/* Adds the body of a loaded view, or its start, as clean lines with CRLF.  Markdown is laid out,
 * and then this returns true, unless the viewer wants the source.  The user's own posts always stay
 * as written, so that an edit of one keeps its source. */
bool markdown_add_body(struct buf *out, const struct view *view, struct span body);

/* What an overview line needs to know of a text that is laid out.  It is worked out once, when the
 * article is stored, so that OVER need not lay out every post. */
struct markdown_outline {
    size_t octets, lines;
    struct span excerpt; /* how the text starts, if there is no subject */
};

/* Adds an article's outline in its stored form.  Adds nothing if the article is not Markdown, or
 * has a line so long that it will be served in a transfer encoding. */
void markdown_add_outline(struct buf *out, const struct article *article);

/* False if the view's row has no outline that holds for this viewer. */
bool markdown_read_outline(const struct view *view, struct markdown_outline *outline);

#endif
