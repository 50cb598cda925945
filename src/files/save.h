/* Hands a stranger's file to the user. */
#ifndef UNSEEN_FILES_SAVE_H
#define UNSEEN_FILES_SAVE_H

#include "files/attached.h"

/* Writes a file into folder, which is made if need be, and returns its path to be freed, or NULL.
 * Nothing is overwritten: where another file has the name, "-2" and so on is put before the ending,
 * and where the very same file has it, that is the path.  A crash leaves no half file under it. */
MUST_CHECK char *save_file(const char *folder, const struct loaded *file, struct error *error);

#endif
