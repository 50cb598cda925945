/* Messages on standard error: one line each, cleaned of control characters.  Any thread may log. */
#ifndef UNSEEN_BASE_LOG_H
#define UNSEEN_BASE_LOG_H

#include "base/error.h"

enum log_level {
    LOG_LEVEL_ERROR = -1, /* all that -q leaves */
    LOG_LEVEL_NOTICE,     /* warnings and outcomes; the default */
    LOG_LEVEL_DETAIL,     /* with -v */
};

struct log {
    const char *program;
    enum log_level level;
};

void log_error(const struct log *log, const char *format, ...) PRINTF_LIKE(2);
void log_notice(const struct log *log, const char *format, ...) PRINTF_LIKE(2);
void log_detail(const struct log *log, const char *format, ...) PRINTF_LIKE(2);

/* Reports error and returns its exit status. */
int log_failure(const struct log *log, const struct error *error);

/* Flushes standard output.  Returns status, or reports the failure and returns EX_IOERR. */
int log_finish(const struct log *log, int status);

/* Whether progress lines are shown: on a terminal, without -q. */
bool log_shows_progress(const struct log *log);

/* Redraws the progress line, with a bar for done out of total.  A negative seconds_left is
 * unknown.  Any message replaces the line. */
void log_progress(const struct log *log, const char *label, double done, double total,
                  double seconds_left);
void log_progress_end(const struct log *log);

#endif
