#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

void buf_truncate(struct buf *buf, size_t len)
{
    if (len < buf->len) {
        buf->len = len;
        buf->data[len] = '\0';
    }
}

void buf_consume(struct buf *buf, size_t len)
{
    size_t left = len < buf->len ? buf->len - len : 0;
    if (left)
        memmove(buf->data, buf->data + len, left);
    buf_truncate(buf, left);
}

char *buf_extend(struct buf *buf, size_t len)
{
    if (!buf->data || buf->room - buf->len <= len) {
        size_t needed = buf->len + len + 1;
        buf->room = needed > 2 * buf->room ? needed + 15 : 2 * buf->room;
        buf->data = mem_resize(buf->data, buf->room, 1);
    }
    buf->len += len;
    buf->data[buf->len] = '\0';
    return buf->data + buf->len - len;
}

void buf_add(struct buf *buf, struct span span)
{
    char *end = buf_extend(buf, span.len);
    if (span.len)
        memcpy(end, span.data, span.len);
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, span_of(text));
}

void buf_add_char(struct buf *buf, char octet)
{
    *buf_extend(buf, 1) = octet;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    char brief[256];
    va_list args;
    va_start(args, format);
    int len = vsnprintf(brief, sizeof brief, format, args);
    va_end(args);
    if (len < (int)sizeof brief) {
        buf_add(buf, span_make(brief, len < 0 ? 0 : (size_t)len));
        return;
    }
    va_start(args, format);
    vsnprintf(buf_extend(buf, (size_t)len), (size_t)len + 1, format, args);
    va_end(args);
}

struct span buf_span(const struct buf *buf)
{
    return span_make(buf_text(buf), buf->len);
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}
