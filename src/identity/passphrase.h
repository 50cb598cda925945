/* Getting a passphrase.  From a file or a command it is the first line that is not blank. */
#ifndef UNSEEN_IDENTITY_PASSPHRASE_H
#define UNSEEN_IDENTITY_PASSPHRASE_H

#include "base/error.h"
#include "base/limits.h"
#include "base/span.h"

/* UTF-8 without a line ending.  A zeroed one is not known yet. */
struct passphrase {
    char text[LIMIT_PASSPHRASE_OCTETS];
    size_t len;
};

/* The settings passphrase_file and passphrase_command; either may be NULL. */
struct passphrase_source {
    const char *file, *command;
};

/* Whether passphrase_get can do without the terminal. */
bool passphrase_is_unattended(struct passphrase_source source);

/* From the file, the command, the systemd credential or the terminal, whichever there is first.  A
 * new one is typed twice.  With none to be had, the status is EX_CONFIG. */
bool passphrase_get(struct passphrase *passphrase, struct passphrase_source source, bool is_new,
                    struct error *error);

/* From the terminal alone, without echo. */
bool passphrase_ask(struct passphrase *passphrase, const char *prompt, struct error *error);

/* Trims it and composes its accents (NFC), so that it is the same from any editor or keyboard. */
void passphrase_normalise(struct passphrase *passphrase);

struct span passphrase_span(const struct passphrase *passphrase);
void passphrase_wipe(struct passphrase *passphrase);

#endif
