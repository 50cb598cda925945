#include "files/reencode.h"

#include "base/limits.h"
#include "files/tool.h"
#include "files/type.h"

#include <signal.h>
#include <sys/wait.h>

enum { BEST_QUALITY = 90, WORST_QUALITY = 60, QUALITY_STEP = 10 };

static bool explain_failure(const struct tool_result *result, struct error *error)
{
    int killer = WIFSIGNALED(result->status) ? WTERMSIG(result->status) : 0;
    if (killer == SIGALRM)
        return error_set(error, EX_DATAERR, "re-encoding it takes over %d s; make it smaller",
                         LIMIT_REENCODE_SECONDS);
    if (killer == SIGXFSZ)
        return error_set(error, EX_DATAERR, "it is far too large; make it smaller");
    if (killer)
        return error_set(error, EX_DATAERR,
                         "it is damaged, or needs over %d MiB to re-encode (vips: %s)",
                         LIMIT_REENCODE_MEBIBYTES, strsignal(killer));
    if (tool_was_missing(result))
        return error_set(error, EX_UNAVAILABLE,
                         "cannot run vips, which takes the metadata out of pictures; install "
                         "libvips-tools");
    struct span rest = span_trim(buf_span(&result->complaints)), line = {0};
    span_next_line(&rest, &line);
    return error_set(error, EX_DATAERR, "the picture cannot be re-encoded (%.*s)",
                     SPAN_ARG(span_head(line, 200)));
}

static bool run(const char *const *arguments, struct span in, struct buf *out, struct error *error)
{
    /* One thread keeps the cap on memory meaningful; the threshold keeps pixels out of /tmp; and
     * vector code is compiled at run time, which the systemd units forbid. */
    static const char *const environment[] = {"VIPS_CONCURRENCY=1",
                                              "MALLOC_ARENA_MAX=1",
                                              "VIPS_DISC_THRESHOLD=64g",
                                              "VIPS_WARNING=0",
                                              "VIPS_NOVECTOR=1",
                                              "VIPS_BLOCK_UNTRUSTED=1",
                                              NULL};
    struct tool_result result;
    bool done = tool_run(arguments, environment, in, &result, error) &&
                (!result.status || explain_failure(&result, error));
    buf_add(out, buf_span(&result.out));
    tool_free(&result);
    return done;
}

static bool is_lossy(enum type_family family, const struct picture *picture)
{
    return family != TYPE_PNG && family != TYPE_GIF && !picture->lossless;
}

/* The format to write, in the notation of vips.  Free it. */
static char *format_for(enum type_family family, const struct picture *picture, int quality)
{
    if (family == TYPE_PNG)
        return mem_printf(".png[strip,compression=9,%s]",
                          picture->has_palette ? "palette,dither=0" : "filter=all");
    if (family == TYPE_GIF)
        return mem_printf(".gif[strip,dither=0]");
    if (family == TYPE_WEBP)
        return mem_printf(".webp[strip,Q=%d%s]", quality, picture->lossless ? ",lossless" : "");
    /* A JPEG cannot be transparent, so what was is made white. */
    return mem_printf(".jpg[strip,optimize_coding,background=255,Q=%d]", quality);
}

static bool encode_once(struct buf *out, struct span original, const struct picture *picture,
                        int quality, struct error *error)
{
    enum type_family family = type_of(original).family;
    char *format = format_for(family, picture, quality);
    /* A thumbnail that is never made smaller: no other command both turns and converts. */
    const char *arguments[12] = {"vips", "thumbnail_source", "[descriptor=0]",
                                 format, "10000000",         "--size=down"};
    size_t count = 6;
    arguments[count++] = picture->frames > 1 ? "--option-string=n=-1,fail_on=truncated"
                                             : "--option-string=fail_on=truncated";
    /* Converting colours that have no profile would only shift them. */
    if (picture->has_profile) {
        arguments[count++] = "--import-profile=srgb";
        arguments[count++] = "--export-profile=srgb";
    }
    buf_truncate(out, 0);
    bool done = run(arguments, original, out, error);
    free(format);
    return done;
}

/* A PNG's profile is compressed, so only vips can tell that it does not fit.  It then ignores that
 * of a picture in colour, but fails on a grey one. */
static bool encode(struct buf *out, struct span original, struct picture *picture, int quality,
                   struct error *error)
{
    if (encode_once(out, original, picture, quality, error))
        return true;
    if (!picture->is_grey || !picture->has_profile)
        return false;
    picture->has_profile = false;
    return encode_once(out, original, picture, quality, error);
}

bool reencode_picture(struct buf *out, struct span original, uint64_t limit,
                      struct picture *picture, struct error *error)
{
    enum type_family family = type_of(original).family;
    struct picture source = {0};
    if (family == TYPE_HEIF)
        picture_inspect_heif(original, &source);
    else if (!picture_inspect(original, &source, error))
        return false;
    if (family == TYPE_PNG && source.frames > 1)
        return error_set(error, EX_DATAERR,
                         "an animated PNG cannot be re-encoded; save it as GIF or WebP");
    struct buf encoded = {0};
    int quality = BEST_QUALITY;
    bool done;
    do {
        buf_truncate(out, 0);
        /* In spite of "strip", libvips 8.14 leaves EXIF and XMP in a WebP. */
        done = encode(&encoded, original, &source, quality, error) &&
               picture_add_bare(out, buf_span(&encoded), picture, error);
        quality -= QUALITY_STEP;
    } while (done && out->len > limit && original.len <= limit && is_lossy(family, &source) &&
             quality >= WORST_QUALITY);
    buf_free(&encoded);
    return done;
}

/* The middle of the first frame.  A WebP is the smallest of the formats that avatars may have. */
static bool encode_square(struct buf *out, struct span original, bool has_profile, unsigned pixels,
                          int quality, struct error *error)
{
    char *format = mem_printf(".webp[strip,Q=%d]", quality), *width = mem_printf("%u", pixels);
    const char *arguments[] = {"vips",
                               "thumbnail_source",
                               "[descriptor=0]",
                               format,
                               width,
                               "--crop=centre",
                               "--option-string=fail_on=truncated",
                               has_profile ? "--export-profile=srgb" : NULL,
                               NULL};
    struct buf encoded = {0};
    struct picture made = {0};
    buf_truncate(out, 0);
    bool done = run(arguments, original, &encoded, error) &&
                picture_add_bare(out, buf_span(&encoded), &made, error) &&
                ((made.width == pixels && made.height == pixels) ||
                 error_set(error, EX_DATAERR, "it cannot be made square; crop it first"));
    buf_free(&encoded);
    free(format);
    free(width);
    return done;
}

bool reencode_square(struct buf *out, struct span original, unsigned pixels, size_t limit,
                     struct error *error)
{
    struct file_type type = type_of(original);
    struct picture source = {0};
    if (type.family == TYPE_HEIF)
        picture_inspect_heif(original, &source);
    else if (!type_is_picture(type))
        return error_set(error, EX_DATAERR, "it is no JPEG, PNG, GIF, WebP or HEIF picture");
    else if (!picture_inspect(original, &source, error))
        return false;
    for (int quality = BEST_QUALITY; quality > 0; quality -= 2 * QUALITY_STEP) {
        if (!encode_square(out, original, source.has_profile && !source.is_grey, pixels, quality,
                           error))
            return false;
        if (out->len <= limit)
            return true;
    }
    return error_set(error, EX_DATAERR, "it has too much detail to fit in %zu octets", limit);
}
