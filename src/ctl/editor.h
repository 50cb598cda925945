/* Lets the user change a text in $VISUAL or $EDITOR.  The file lies in a folder of its own in
 * memory, so that neither it nor the copies that editors keep beside it reach a disk. */
#ifndef UNSEEN_CTL_EDITOR_H
#define UNSEEN_CTL_EDITOR_H

#include "base/buf.h"
#include "base/error.h"

/* Zero it, and call editor_finish in the end. */
struct editor {
    char *folder, *path;
};

/* Writes the file.  A private text is refused if the folder turns out to be on a disk. */
MUST_CHECK bool editor_start(struct editor *editor, struct span text, bool is_private,
                             struct error *error);

/* Runs the editor, and replaces *text with what the file then holds.  An editor that exits with a
 * failure, as vi does after ":cq", gives EX_UNAVAILABLE. */
MUST_CHECK bool editor_run(const struct editor *editor, struct buf *text, struct error *error);

/* Removes the folder with all in it, unless the user's text is to be kept there. */
void editor_finish(struct editor *editor, bool keep);

#endif
