#include "files/type.h"

#include "base/mem.h"
#include "base/text.h"

#include <utf8proc.h>

#define BINARY "application/octet-stream"

/* How each type starts, with "?" for any octet.  The first that fits counts. */
static const struct type_signature {
    const char *start;
    size_t len;
    struct file_type type;
} signatures[] = {
#define STARTS(text) text, sizeof(text) - 1
    {STARTS("\xFF\xD8\xFF"), {TYPE_JPEG, "image/jpeg", "jpg"}},
    {STARTS("\x89PNG\r\n\x1A\n"), {TYPE_PNG, "image/png", "png"}},
    {STARTS("GIF87a"), {TYPE_GIF, "image/gif", "gif"}},
    {STARTS("GIF89a"), {TYPE_GIF, "image/gif", "gif"}},
    {STARTS("RIFF????WEBP"), {TYPE_WEBP, "image/webp", "webp"}},
    /* Readers are not told that these are pictures, since we cannot tell how large they decode. */
    {STARTS("\0\0??ftyphei"), {TYPE_HEIF, BINARY, "bin"}},
    {STARTS("\0\0??ftypmif1"), {TYPE_HEIF, BINARY, "bin"}},
    {STARTS("\0\0??ftypavif"), {TYPE_HEIF, BINARY, "bin"}},
    {STARTS("\0\0??ftypavis"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("\0\0??ftypmsf1"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("\0\0??ftypcrx "), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("II?\0"), {TYPE_OTHER_PICTURE, BINARY, "bin"}}, /* TIFF, and cameras' raw files */
    {STARTS("MM\0?"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("IIRO"), {TYPE_OTHER_PICTURE, BINARY, "bin"}}, /* Olympus */
    {STARTS("IIRS"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("MMOR"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("FUJIFILMCCD-RAW"), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("\xFF\x0A"), {TYPE_OTHER_PICTURE, BINARY, "bin"}}, /* JPEG XL */
    {STARTS("\0\0\0\x0CJXL "), {TYPE_OTHER_PICTURE, BINARY, "bin"}},
    {STARTS("\0\0??ftyp"), {TYPE_OTHER, "video/mp4", "mp4"}},
    {STARTS("%PDF-"), {TYPE_OTHER, "application/pdf", "pdf"}},
    {STARTS("PK\x03\x04"), {TYPE_OTHER, "application/zip", "zip"}},
    {STARTS("\x1F\x8B\x08"), {TYPE_OTHER, "application/gzip", "gz"}},
    {STARTS("OggS\0"), {TYPE_OTHER, "audio/ogg", "ogg"}},
    {STARTS("fLaC\0"), {TYPE_OTHER, "audio/flac", "flac"}},
    {STARTS("ID3?\0"), {TYPE_OTHER, "audio/mpeg", "mp3"}},
#undef STARTS
};

static bool fits(const struct type_signature *signature, struct span octets)
{
    for (size_t i = 0; i < signature->len; i++)
        if (i == octets.len ||
            (signature->start[i] != '?' && signature->start[i] != octets.data[i]))
            return false;
    return true;
}

struct file_type type_of(struct span octets)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (fits(&signatures[i], octets))
            return signatures[i].type;
    if (!span_has(octets, '\0') && text_is_utf8(octets))
        return (struct file_type){TYPE_TEXT, "text/plain", "txt"};
    return (struct file_type){TYPE_OTHER, BINARY, "bin"};
}

bool type_add_text(struct buf *out, struct span octets)
{
    struct file_type type = type_of(octets);
    if (type.family == TYPE_TEXT)
        buf_add(out, octets);
    if (type.family != TYPE_OTHER || strcmp(type.media, BINARY) != 0)
        return type.family == TYPE_TEXT;
    bool low_first = span_eat(&octets, "\xFF\xFE");
    size_t width = low_first || span_eat(&octets, "\xFE\xFF") ? 2 : 1, start = out->len;
    for (size_t at = 0; at + width <= octets.len; at += width) {
        const uint8_t *unit = (const uint8_t *)octets.data + at;
        int32_t code = width == 1 ? *unit : unit[low_first] << 8 | unit[!low_first];
        if (code < ' ' && !span_has(SPAN("\b\t\n\v\f\r\033"), (char)code)) {
            buf_truncate(out, start);
            return false;
        }
        uint8_t encoded[4];
        buf_add(out, span_make(encoded, (size_t)utf8proc_encode_char(code, encoded)));
    }
    return true;
}

struct file_type type_as_stated(struct span stated)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (span_is_nocase(stated, signatures[i].type.media))
            return signatures[i].type;
    return type_of(span_starts(stated, "text/") ? SPAN("text") : SPAN("\0"));
}

bool type_is_picture(struct file_type type)
{
    return type.family <= TYPE_WEBP;
}

bool type_belies(struct file_type type, struct span stated)
{
    if (type.family == TYPE_TEXT)
        return span_is_nocase(span_head(stated, strlen("image/")), "image/");
    for (size_t i = 0; type.family == TYPE_OTHER && type_is_picture(signatures[i].type); i++)
        if (span_is_nocase(stated, signatures[i].type.media))
            return true;
    return false;
}
