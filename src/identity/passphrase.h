/* Getting a passphrase: UTF-8 without a line ending.  From a file or a command it is the first line
 * that is not blank.  Each call replaces what *passphrase held, and leaves it empty on failure. */
#ifndef UNSEEN_IDENTITY_PASSPHRASE_H
#define UNSEEN_IDENTITY_PASSPHRASE_H

#include "base/error.h"
#include "crypto/secret.h"

/* The settings passphrase_file and passphrase_command; either may be NULL. */
struct passphrase_source {
    const char *file, *command;
    int timeout; /* the seconds that the command may take when there is no terminal */
};

/* For messages: the file or setting that it comes from, or NULL for the terminal. */
const char *passphrase_origin(struct passphrase_source source);

/* Whether passphrase_get can do without the terminal. */
bool passphrase_is_unattended(struct passphrase_source source);

/* From the file, the command, the systemd credential or the terminal, whichever there is first.  A
 * new one is typed twice.  With none to be had, the status is EX_CONFIG; a command that takes too
 * long gives EX_TEMPFAIL. */
bool passphrase_get(struct secret *passphrase, struct passphrase_source source, bool is_new,
                    struct error *error) MUST_CHECK;

/* The password in the file that the setting reader_password_file names. */
bool passphrase_for_readers(struct secret *password, const char *path,
                            struct error *error) MUST_CHECK;

/* From the terminal alone, without echo. */
bool passphrase_ask(struct secret *passphrase, const char *prompt, struct error *error) MUST_CHECK;

/* One that is to replace the present one: from the caller's file, or if path is NULL typed twice.
 */
bool passphrase_get_new(struct secret *passphrase, const char *path,
                        struct error *error) MUST_CHECK;

/* Trims it and composes its accents (NFC), so that it is the same from any editor or keyboard.
 * Call it once: the result may be cut in the middle of a character. */
void passphrase_normalise(struct secret *passphrase);

#endif
