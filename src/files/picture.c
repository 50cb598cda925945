#include "files/picture.h"

#include "base/limits.h"
#include "base/pack.h"
#include "files/type.h"

#include <inttypes.h>

struct picture_walk {
    struct span rest;
    struct picture *picture;
    struct buf *bare; /* may be NULL */
    bool cut_short;
};

static struct span take(struct picture_walk *walk, uint64_t len)
{
    walk->cut_short = walk->cut_short || len > walk->rest.len;
    struct span taken = span_head(walk->rest, walk->cut_short ? 0 : (size_t)len);
    walk->rest = span_skip(walk->rest, taken.len);
    return taken;
}

/* Numbers within a part; what lies past its end reads as zero. */
static uint32_t big_endian(struct span part, size_t at, size_t width)
{
    part = span_skip(part, at);
    return (uint32_t)unpack_number(&part, width);
}

static uint32_t little_endian(struct span part, size_t at, size_t width)
{
    uint32_t number = 0;
    while (width--)
        number = number << 8 | big_endian(part, at + width, 1);
    return number;
}

/* Copies all that has been taken since the walk stood at start. */
static void keep(struct picture_walk *walk, struct span start)
{
    if (walk->bare)
        buf_add(walk->bare, span_head(start, start.len - walk->rest.len));
}

static void note_size(struct picture_walk *walk, uint32_t width, uint32_t height)
{
    struct picture *picture = walk->picture;
    picture->width = width > picture->width ? width : picture->width;
    picture->height = height > picture->height ? height : picture->height;
}

static bool is_one_of(struct span name, const char *names)
{
    for (struct span rest = span_of(names), each; span_next_field(&rest, ',', &each);)
        if (span_equal(name, each))
            return true;
    return false;
}

/* Editors often keep the old profile when they turn a picture grey, or give it colour.  The head of
 * a profile says which pixels it is for (ICC.1 section 7.2.6). */
static bool profile_fits(struct span profile, uint32_t channels)
{
    return span_starts(span_skip(profile, 16), channels == 1   ? "GRAY"
                                               : channels == 4 ? "CMYK"
                                                               : "RGB ");
}

/* ITU-T T.81 annex B.  Pixels follow the first scan's header, and decoders take no other size after
 * it.  Like them, this passes over stray octets between segments. */
static void walk_jpeg(struct picture_walk *walk)
{
    enum { SOF0 = 0xC0, DHT = 0xC4, DAC = 0xCC, SOF15 = 0xCF, RST0 = 0xD0, SOI = 0xD8 };
    enum { SOS = 0xDA, APP0 = 0xE0, APP2 = 0xE2 };
    enum { PROFILE_PIECE_AT = 14, PROFILE_AT = 16 };
    struct span profile = {0};
    uint32_t channels = 0;
    for (uint32_t marker = 0; marker != SOS && !walk->cut_short;) {
        struct span start = walk->rest;
        if (big_endian(take(walk, 1), 0, 1) != 0xFF || big_endian(walk->rest, 0, 1) == 0xFF)
            continue;
        marker = big_endian(take(walk, 1), 0, 1);
        bool stands_alone = marker <= 1 || (marker >= RST0 && marker <= SOI);
        struct span segment = take(walk, stands_alone ? 0 : big_endian(walk->rest, 0, 2));
        if (marker >= SOF0 && marker <= SOF15 && marker != DHT && marker != DAC) {
            note_size(walk, big_endian(segment, 5, 2), big_endian(segment, 3, 2));
            channels = big_endian(segment, 7, 1);
        }
        if (marker == APP2 && span_starts(span_skip(segment, 2), "ICC_PROFILE") &&
            big_endian(segment, PROFILE_PIECE_AT, 1) <= 1)
            profile = span_skip(segment, PROFILE_AT);
        if (marker == SOS)
            take(walk, walk->rest.len);
        if (marker <= APP0)
            keep(walk, start);
    }
    walk->picture->has_profile = profile_fits(profile, channels);
    walk->picture->is_grey = channels == 1;
}

static void walk_png(struct picture_walk *walk)
{
    enum { COLOUR = 2, INDEXED_COLOUR = 3 };
    struct span start = walk->rest, name = {0};
    take(walk, 8);
    keep(walk, start);
    while (!span_is(name, "IEND") && walk->rest.len && !walk->cut_short) {
        start = walk->rest;
        uint32_t len = big_endian(take(walk, 4), 0, 4);
        name = take(walk, 4);
        struct span chunk = take(walk, len + UINT64_C(4));
        if (span_is(name, "IHDR")) {
            note_size(walk, big_endian(chunk, 0, 4), big_endian(chunk, 4, 4));
            walk->picture->has_palette = big_endian(chunk, 9, 1) == INDEXED_COLOUR;
            walk->picture->is_grey = !(big_endian(chunk, 9, 1) & COLOUR);
        } else if (span_is(name, "fcTL")) {
            note_size(walk, big_endian(chunk, 4, 4), big_endian(chunk, 8, 4));
            walk->picture->frames++;
        } else if (span_is(name, "iCCP")) {
            walk->picture->has_profile = true;
        }
        if (is_one_of(name, "IHDR,PLTE,tRNS,IDAT,IEND"))
            keep(walk, start);
    }
}

static void take_gif_colours(struct picture_walk *walk, uint32_t flags)
{
    take(walk, flags & 0x80 ? 6U << (flags & 7) : 0);
}

static void walk_gif(struct picture_walk *walk)
{
    enum { EXTENSION = '!', FRAME = ',', TRAILER = ';', TIMING = 0xF9 };
    struct span start = walk->rest, screen = take(walk, 13);
    note_size(walk, little_endian(screen, 6, 2), little_endian(screen, 8, 2));
    take_gif_colours(walk, big_endian(screen, 10, 1));
    keep(walk, start);
    for (uint32_t kind = 0; kind != TRAILER && walk->rest.len && !walk->cut_short;) {
        start = walk->rest;
        kind = big_endian(take(walk, 1), 0, 1);
        if (kind == FRAME) {
            struct span frame = take(walk, 9);
            note_size(walk, little_endian(frame, 0, 2) + little_endian(frame, 4, 2),
                      little_endian(frame, 2, 2) + little_endian(frame, 6, 2));
            take_gif_colours(walk, big_endian(frame, 8, 1));
            walk->picture->frames++;
        }
        if (kind == FRAME || kind == EXTENSION) {
            take(walk, 1);
            for (uint32_t len; (len = big_endian(take(walk, 1), 0, 1));)
                take(walk, len);
        }
        if (kind != EXTENSION || big_endian(start, 1, 1) == TIMING ||
            span_starts(span_skip(start, 3), "NETSCAPE2.0")) /* how often it loops */
            keep(walk, start);
    }
}

/* RFC 9649 section 2 */
static void note_webp_chunk(struct picture_walk *walk, struct span name, struct span chunk)
{
    enum { SIDE = 0x3FFF };
    if (span_is(name, "VP8X")) {
        note_size(walk, little_endian(chunk, 4, 3) + 1, little_endian(chunk, 7, 3) + 1);
    } else if (span_is(name, "VP8 ")) {
        note_size(walk, little_endian(chunk, 6, 2) & SIDE, little_endian(chunk, 8, 2) & SIDE);
    } else if (span_is(name, "VP8L")) {
        uint32_t sides = little_endian(chunk, 1, 4);
        note_size(walk, (sides & SIDE) + 1, (sides >> 14 & SIDE) + 1);
        walk->picture->lossless = true;
    } else if (span_is(name, "ANMF")) {
        note_size(walk, little_endian(chunk, 6, 3) + 1, little_endian(chunk, 9, 3) + 1);
        walk->picture->frames++;
    } else if (span_is(name, "ICCP")) {
        walk->picture->has_profile = profile_fits(chunk, 3);
    }
}

static void walk_webp(struct picture_walk *walk)
{
    enum { HEAD = 12, FLAGS_AT = 20, ALPHA_AND_ANIMATION = 0x12 };
    struct span start = walk->rest;
    size_t first = walk->bare ? walk->bare->len : 0;
    uint32_t stated = little_endian(take(walk, HEAD), 4, 4);
    keep(walk, start);
    walk->rest = span_head(walk->rest, stated < 4 ? 0 : stated - 4);
    while (walk->rest.len && !walk->cut_short) {
        start = walk->rest;
        struct span name = take(walk, 4);
        uint32_t len = little_endian(take(walk, 4), 0, 4);
        note_webp_chunk(walk, name, take(walk, (uint64_t)len + len % 2));
        if (is_one_of(name, "VP8X,VP8 ,VP8L,ALPH,ANIM,ANMF"))
            keep(walk, start);
    }
    if (!walk->bare)
        return;
    /* The head gives the file's length, and says which chunks there are. */
    struct span copy = span_skip(buf_span(walk->bare), first);
    for (size_t i = 0; i < 4; i++)
        walk->bare->data[first + 4 + i] = (char)((copy.len - 8) >> 8 * i);
    if (copy.len > FLAGS_AT && span_starts(span_skip(copy, HEAD), "VP8X"))
        walk->bare->data[first + FLAGS_AT] &= ALPHA_AND_ANIMATION;
}

static bool check_size(const struct picture *picture, struct error *error)
{
    uint64_t pixels = (uint64_t)picture->width * picture->height;
    if (pixels > LIMIT_PICTURE_PIXELS)
        return error_set(error, EX_DATAERR,
                         "it has %" PRIu32 "x%" PRIu32 " pixels, and the limit is %d million",
                         picture->width, picture->height, LIMIT_PICTURE_PIXELS / 1000000);
    if (picture->frames > LIMIT_PICTURE_FRAMES)
        return error_set(error, EX_DATAERR, "it has %" PRIu32 " frames, and the limit is %d",
                         picture->frames, LIMIT_PICTURE_FRAMES);
    if (pixels * picture->frames > LIMIT_ANIMATION_PIXELS)
        return error_set(error, EX_DATAERR,
                         "its frames have %" PRIu64 " million pixels, and the limit is %d million",
                         pixels * picture->frames / 1000000, LIMIT_ANIMATION_PIXELS / 1000000);
    return true;
}

bool picture_add_bare(struct buf *out, struct span octets, struct picture *picture,
                      struct error *error)
{
    static void (*const walkers[])(struct picture_walk *) = {[TYPE_JPEG] = walk_jpeg,
                                                             [TYPE_PNG] = walk_png,
                                                             [TYPE_GIF] = walk_gif,
                                                             [TYPE_WEBP] = walk_webp};
    struct picture_walk walk = {.rest = octets, .picture = picture, .bare = out};
    struct file_type type = type_of(octets);
    *picture = (struct picture){0};
    if (!type_is_picture(type))
        return error_set(error, EX_DATAERR, "it is no picture");
    walkers[type.family](&walk);
    if (!picture->frames)
        picture->frames = 1;
    if (!check_size(picture, error))
        return false;
    return (!walk.cut_short && picture->width && picture->height) ||
           error_set(error, EX_DATAERR, "the picture is damaged or cut short");
}

bool picture_inspect(struct span octets, struct picture *picture, struct error *error)
{
    return picture_add_bare(NULL, octets, picture, error);
}

/* What follows the first occurrence of a box's name; absent if there is none. */
static struct span heif_box(struct span octets, const char *name)
{
    const char *found = memmem(octets.data, octets.len, name, strlen(name));
    return found ? span_skip(octets, (size_t)(found - octets.data) + strlen(name))
                 : span_make(NULL, 0);
}

void picture_inspect_heif(struct span octets, struct picture *picture)
{
    struct span profile = heif_box(octets, "colrprof");
    if (!profile.data)
        profile = heif_box(octets, "colrrICC");
    *picture = (struct picture){.is_grey = big_endian(heif_box(octets, "pixi"), 4, 1) == 1};
    picture->has_profile =
        profile_fits(profile, 3) || (picture->is_grey && profile_fits(profile, 1));
}
