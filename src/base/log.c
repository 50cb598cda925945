#include "base/log.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/text.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define JOURNAL_ERROR "<3>"
enum { BAR_WIDTH = 20 };

/* systemd names the stream that leads to its journal, and reads a priority at the start of each
 * line there: see systemd.exec(5).  Without one, a line counts as information. */
static bool goes_to_journal(void)
{
    const char *named = getenv("JOURNAL_STREAM");
    struct stat status;
    if (!named || fstat(STDERR_FILENO, &status) != 0)
        return false;
    char ours[48];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return strcmp(named, ours) == 0;
}

__attribute__((format(printf, 3, 0))) static void emit(const struct log *log, enum log_level level,
                                                       const char *format, va_list args)
{
    if (log->level < level)
        return;
    char text[2048];
    vsnprintf(text, sizeof text, format, args);
    struct buf line = {0};
    if (goes_to_journal())
        buf_printf(&line, "%s%s: ", level == LOG_LEVEL_ERROR ? JOURNAL_ERROR : "", log->program);
    else
        buf_printf(&line, "%s%s: ", log_shows_progress(log) ? ERASE_LINE : "",
                   commands_name(log->program));
    text_add_line(&line, span_of(text));
    buf_add_char(&line, '\n');
    fputs(buf_text(&line), stderr);
    buf_free(&line);
}

void log_error(const struct log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    emit(log, LOG_LEVEL_ERROR, format, args);
    va_end(args);
}

void log_notice(const struct log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    emit(log, LOG_LEVEL_NOTICE, format, args);
    va_end(args);
}

void log_detail(const struct log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    emit(log, LOG_LEVEL_DETAIL, format, args);
    va_end(args);
}

int log_failure(const struct log *log, const struct error *error)
{
    log_error(log, "%s", error->text);
    return error->status;
}

int log_finish(const struct log *log, int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error error;
    error_system(&error, EX_IOERR, "cannot write to standard output");
    /* A pipe whose reader has had enough, as head(1) does, is no failure. */
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP))
        return status;
    return log_failure(log, &error);
}

bool log_shows_progress(const struct log *log)
{
    return log->level >= LOG_LEVEL_NOTICE && isatty(STDERR_FILENO);
}

void log_progress(const struct log *log, const char *label, double done, double total,
                  double seconds_left)
{
    if (!log_shows_progress(log) || total <= 0)
        return;
    double part = done < total ? done / total : 1;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)(part * BAR_WIDTH));
    struct clock_text left = clock_format_duration((int64_t)seconds_left + 1);
    fprintf(stderr, ERASE_LINE "%s [%-*s] %d%%%s%s%s", label, BAR_WIDTH, bar, (int)(part * 100),
            seconds_left < 0 ? "" : ", ", seconds_left < 0 ? "" : left.text,
            seconds_left < 0 ? "" : " left");
}

void log_progress_end(const struct log *log)
{
    if (log_shows_progress(log))
        fputs(ERASE_LINE, stderr);
}
