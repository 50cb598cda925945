/* Why a call failed.  A call that can fail returns false or NULL and fills a struct error; its
 * caller passes that on or reports it, once.  The text names the action, the object and the cause:
 * "cannot replace state/cursor: No space left on device". */
#ifndef UNSEEN_BASE_ERROR_H
#define UNSEEN_BASE_ERROR_H

#include "base/mem.h"

#include <stdbool.h>
#include <sysexits.h>

struct error {
    int status; /* from sysexits.h; EX_OK in a zeroed error */
    char text[768];
};

/* Each of these returns false, to be returned in turn. */
bool error_set(struct error *error, int status, const char *format, ...) PRINTF_LIKE(3);

/* As error_set, with ": " and the text of errno after it.  Leaves errno as it was. */
bool error_system(struct error *error, int status, const char *format, ...) PRINTF_LIKE(3);

/* Puts context and ": " before the text already there. */
bool error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2);

#endif
