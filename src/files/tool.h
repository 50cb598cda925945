/* Runs a program that reads one of the user's files, in a process with caps on its memory and time.
 * So no program of ours holds a decoder.  Nothing is written to disk. */
#ifndef UNSEEN_FILES_TOOL_H
#define UNSEEN_FILES_TOOL_H

#include "base/buf.h"
#include "base/error.h"

struct tool_result {
    int status; /* as waitpid gives it.  SIGALRM means too slow, and SIGXFSZ too much output */
    struct buf out, complaints;
};

/* Both lists end with NULL.  in is the standard input.  It fails only for a fault of ours, and not
 * if the program does.  Call tool_free either way. */
MUST_CHECK bool tool_run(const char *const *arguments, const char *const *environment,
                         struct span in, struct tool_result *result, struct error *error);

bool tool_was_missing(const struct tool_result *result);

void tool_free(struct tool_result *result);

#endif
