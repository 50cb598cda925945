/* The names of our commands in what we tell the user.  On the system's leaf, "unseen-ctl key new"
 * would make a key for another leaf, so there it reads "unseen-admin key new", and likewise
 * "unseen-admin pull" and "unseen-admin push".  The units and unseen-admin set UNSEEN_ADMIN.
 *
 * Only our own words are rewritten, never what is filled in.  The formats of base/error.h and
 * base/log.h pass through here by themselves. */
#ifndef UNSEEN_BASE_COMMANDS_H
#define UNSEEN_BASE_COMMANDS_H

#include "base/buf.h"

#include <stdarg.h>

struct commands_text {
    char text[4096];
};

bool commands_are_for_system(void);

/* What the user types to run unseen-ctl, unseen-pull and unseen-push on this leaf. */
const char *commands_ctl(void);
const char *commands_pull(void);
const char *commands_push(void);

/* Our words with the commands in them renamed.  A manual page, "unseen-ctl(1)", and a unit,
 * "unseen-pull.timer", keep their names. */
struct commands_text commands_in(const char *words);

/* As vsnprintf and buf_printf, with commands_in applied to the format. */
__attribute__((format(printf, 3, 0))) void commands_vsnprintf(char *text, size_t size,
                                                              const char *format, va_list args);
void commands_printf(struct buf *out, const char *format, ...) PRINTF_LIKE(2);

#endif
