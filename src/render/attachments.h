/* An article's files as a newsreader gets them: a line in the footer for each, and a MIME part for
 * each that is held.  The parts are written here, and not by GMime, since the overview must tell
 * their size without reading them. */
#ifndef UNSEEN_RENDER_ATTACHMENTS_H
#define UNSEEN_RENDER_ATTACHMENTS_H

#include "render/rendering.h"
#include "render/view.h"

/* Adds the footer's lines for a loaded view's files, and notes in rendering those that are held. */
void attachments_add_footer(struct buf *footer, struct rendering *rendering,
                            const struct view *view);

/* For rendering_finish: adds the parts' octets and lines to those of the text.  They are exact
 * unless a file is not of the type that its article states. */
void attachments_count(struct rendering *rendering);

/* The rest read the files, so call them outside a spool session. */

/* Adds the body that goes with the rendering's head, in lines with CRLF.  A file that fails a check
 * is replaced by a line that says why. */
void attachments_add_body(struct buf *out, const struct rendering *rendering);

/* Adds only those lines, with LF. */
void attachments_add_objections(struct buf *out, const struct rendering *rendering);

#endif
