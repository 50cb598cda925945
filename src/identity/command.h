/* Runs passphrase_command.  For this folder only. */
#ifndef UNSEEN_IDENTITY_COMMAND_H
#define UNSEEN_IDENTITY_COMMAND_H

#include "base/error.h"
#include "crypto/secret.h"

/* Adds the first limit octets that a shell command prints.  It returns when the shell exits, even
 * if an agent that the shell started still holds the output open.  Without a terminal nobody can be
 * typing, so after timeout seconds the command is killed, with its children (EX_TEMPFAIL).  A
 * timeout of 0 is none. */
bool command_output(const char *command, int timeout, size_t limit, struct secret *output,
                    struct error *error) MUST_CHECK;

#endif
