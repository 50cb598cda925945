#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct error *error, const char *cause)
{
    size_t len = strlen(error->text);
    if (len + 3 < sizeof error->text)
        snprintf(error->text + len, sizeof error->text - len, ": %.*s",
                 (int)(sizeof error->text - len - 3), cause);
}

bool error_set(struct error *error, int status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
    error->status = status;
    return false;
}

bool error_system(struct error *error, int status, const char *format, ...)
{
    int cause = errno;
    va_list args;
    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
    error->status = status;
    append(error, strerror(cause));
    errno = cause;
    return false;
}

bool error_wrap(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    va_list args;
    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
    append(error, cause.text);
    return false;
}
