/* A name for a stranger's file. */
#ifndef UNSEEN_FILES_NAME_H
#define UNSEEN_FILES_NAME_H

#include "base/buf.h"

/* Adds a name that is safe in a path, a header and a shell: what follows the last slash of given,
 * with only letters, digits and "._-", starting with a letter or digit.  It ends in extension,
 * since readers and desktops go by that.  If nothing is left of given, it is "file-NUMBER". */
void name_add_safe(struct buf *out, struct span given, const char *extension, size_t number);

/* Whether given leads to another folder. */
bool name_has_path(struct span given);

#endif
