#include "base/pack.h"

#include <string.h>

enum { TIME_WIDTH = 6 };
#define TIME_BIAS (INT64_C(1) << 47)

void pack_number(struct buf *out, uint64_t number, size_t width)
{
    unsigned char *octets = (unsigned char *)buf_extend(out, width);
    for (; width; number >>= 8)
        octets[--width] = (unsigned char)number;
}

void pack_time(struct buf *out, int64_t time)
{
    pack_number(out, (uint64_t)(time + TIME_BIAS), TIME_WIDTH);
}

void pack_octets(struct buf *out, const void *octets, size_t len)
{
    buf_add(out, span_make(octets, len));
}

void pack_text(struct buf *out, struct span text)
{
    text = span_head(text, UINT16_MAX);
    pack_number(out, text.len, 2);
    buf_add(out, text);
}

uint64_t unpack_number(struct span *record, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width && i < record->len; i++)
        number = number << 8 | (unsigned char)record->data[i];
    *record = span_skip(*record, width);
    return number;
}

int64_t unpack_time(struct span *record)
{
    return record->len ? (int64_t)unpack_number(record, TIME_WIDTH) - TIME_BIAS : 0;
}

void unpack_octets(struct span *record, void *octets, size_t len)
{
    if (record->len >= len)
        memcpy(octets, record->data, len);
    else
        memset(octets, 0, len);
    *record = span_skip(*record, len);
}

struct span unpack_text(struct span *record)
{
    size_t len = (size_t)unpack_number(record, 2);
    struct span text = span_head(*record, len);
    *record = span_skip(*record, len);
    return text;
}
