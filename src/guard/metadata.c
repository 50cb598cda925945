/* Stops a file that we cannot make anew, if it names a person, a device, a place or a time zone, or
 * if that cannot be told.  exiftool(1) reads the file; we parse only its list of tags. */
#include "guard/search.h"

#include "base/fold.h"
#include "base/text.h"
#include "files/tool.h"
#include "files/type.h"
#include "guard/forwarded.h"

#include <fnmatch.h>
#include <sys/wait.h>

enum { VALUE_CHARACTERS = 60 };

/* Patterns of fnmatch(3) with spaces between, which are compared in any letter case. */

/* By exiftool's tag names.  They differ from format to format, but are made of the same words. */
static const struct {
    const char *label, *tags;
} telling[] = {
    {"a person", "*author* *creator *creatorname* *artist* *owner* *modifiedby *savedby *encodedby "
                 "*editedby by-line* *copyright *copyrightnotice rights *company* manager composer "
                 "performer* contributor* publisher director engineer technician *operator "
                 "*writer credit *email* *contact* *username* *account* organizer* attendee*"},
    {"a device", "*make *model *modelname *serial* *lens* *camera* *device* *computer* "
                 "*hostname* *manufacturer android*"},
    {"a place", "*gps* *location* city *country *latitude* *longitude* *trkptlat *wptlat geo "
                "geoposition"},
    {"a time zone", "*timezone* *offsettime* tzid"},
};

static const char zoned_times[] =
    "*[0-9]:[0-9][0-9][+-][0-9][0-9]:[0-9][0-9] "
    "*[0-9]:[0-9][0-9].[0-9]*[+-][0-9][0-9]:[0-9][0-9] D:[0-9]*[+-][0-9][0-9]*";
static const char times_in_utc[] = "*[+-]00:00 *[+-]00'00*";
static const char home_folders[] = "*/home/?* */users/?* *\\users\\?*";

/* The formats whose metadata exiftool finds all of. */
static const char understood[] =
    "application/pdf application/vnd.openxmlformats-* application/vnd.oasis.* application/epub+zip "
    "application/postscript application/xml application/ogg image/svg+xml audio/* video/* text/*";

/* The members of an office document that have authors or metadata of their own. */
static const char unread_members[] =
    "*comment*.xml */people.xml */persons/* */revisions/* "
    "*/embeddings/* */printersettings/* *.jp*g *.tif* *.heic *.mp4";

static bool fits(struct span text, const char *patterns)
{
    char *subject = span_dup(text);
    bool found = false;
    for (struct span rest = span_of(patterns), word; !found && span_next_word(&rest, &word);) {
        char *pattern = span_dup(word);
        found = fnmatch(pattern, subject, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
        free(pattern);
    }
    free(subject);
    return found;
}

/* One line of exiftool's: "[PDF] Author: Bo Hansen". */
struct tag {
    struct span group, name, value;
};

static bool next_tag(struct span *rest, struct tag *tag)
{
    for (struct span line; span_next_line(rest, &line);)
        if (span_eat(&line, "[") && span_next_field(&line, ']', &tag->group) &&
            span_next_field(&line, ':', &tag->name)) {
            tag->name = span_trim(tag->name);
            tag->value = span_trim(line);
            return true;
        }
    return false;
}

static bool has_own_name(struct span value, const struct own_names *names)
{
    struct buf folded = {0};
    bool found = false;
    fold_add(&folded, value);
    for (size_t i = 0; i < names->count; i++)
        found |= own_names_is_in(&names->items[i], buf_span(&folded));
    buf_free(&folded);
    return found;
}

/* What a tag names; NULL if it is harmless. */
static const char *what_it_names(const struct tag *tag, const struct own_names *names)
{
    /* A colour profile names its own maker. */
    if (!tag->value.len || span_starts(tag->group, "ICC"))
        return NULL;
    if (has_own_name(tag->value, names))
        return "you";
    if (fits(tag->value, home_folders))
        return "a home folder";
    if (fits(tag->value, zoned_times) && !fits(tag->value, times_in_utc))
        return "a time zone";
    /* There it is the program. */
    if (fits(tag->group, "PDF PostScript") && span_is(tag->name, "Creator"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(telling); i++)
        if (fits(tag->name, telling[i].tags))
            return telling[i].label;
    return NULL;
}

/* Sets doubt to why the tags may not be all, if this one shows that and none did before. */
static void read_doubt(struct buf *doubt, const struct tag *tag, bool is_text)
{
    struct span value = text_head(tag->value, VALUE_CHARACTERS);
    if (doubt->len || is_text)
        return;
    if (span_is(tag->group, "ExifTool") && fits(tag->name, "Error Warning") &&
        !span_starts(value, "[minor]"))
        buf_printf(doubt, "exiftool says \"%.*s\"", SPAN_ARG(value));
    else if (span_is(tag->group, "File") && span_is(tag->name, "MIMEType") &&
             !fits(tag->value, understood))
        buf_printf(doubt, "it is %.*s", SPAN_ARG(value));
    else if (span_is(tag->name, "ZipFileName") && fits(tag->value, unread_members))
        buf_printf(doubt, "it holds %.*s", SPAN_ARG(value));
}

static void read_tags(struct buf *reason, const struct tool_result *result, bool is_text,
                      const struct own_names *names)
{
    struct buf doubt = {0};
    struct tag tag;
    for (struct span rest = buf_span(&result->out); !reason->len && next_tag(&rest, &tag);) {
        const char *named = what_it_names(&tag, names);
        if (named)
            buf_printf(reason, "which names %s (%.*s: %.*s)", named, SPAN_ARG(tag.name),
                       SPAN_ARG(text_head(tag.value, VALUE_CHARACTERS)));
        read_doubt(&doubt, &tag, is_text);
    }
    if (!doubt.len && (!WIFEXITED(result->status) || !result->out.len))
        buf_add_text(&doubt, tool_was_missing(result) ? "install libimage-exiftool-perl"
                                                      : "exiftool has failed on it");
    if (!reason->len && doubt.len)
        buf_printf(reason, "whose metadata cannot be checked (%s)", buf_text(&doubt));
    buf_free(&doubt);
}

static bool ask_exiftool(struct buf *reason, struct span file, bool is_text,
                         const struct own_names *names, struct error *error)
{
    /* Every tag, of embedded files too.  It reads an archive only from a file with a name. */
    static const char *const arguments[] = {"exiftool", "-config",      "",           "-a",
                                            "-ee",      "-G1",          "-s",         "-s",
                                            "-n",       "--System:all", "/dev/stdin", NULL};
    struct tool_result result;
    bool ran = tool_run(arguments, (const char *const[]){NULL}, file, &result, error);
    if (ran)
        read_tags(reason, &result, is_text, names);
    tool_free(&result);
    return ran;
}

/* SVG, HTML, RTF, PostScript and calendars are text, but have fields that no viewer shows. */
static bool is_markup(struct span text)
{
    span_eat(&text, "\uFEFF");
    return fits(span_head(span_trim(text), 20),
                "<[?]xml* <!* <html* <svg* <gpx* {\\rtf* %!* BEGIN:V*");
}

/* Adds the words that follow the file's name in the refusal, or none if it may go. */
static bool add_reason(struct buf *reason, const struct decoded_file *file,
                       const struct own_names *names, struct error *error)
{
    /* exiftool only hides the fields that it is told to remove from a PDF. */
    static const char undoable[] = "%BeginExifToolUpdate";
    struct span octets = buf_span(&file->octets);
    struct buf text = {0};
    bool is_text = type_add_text(&text, octets), done = true;
    if (type_of(octets).family == TYPE_OTHER_PICTURE)
        buf_add_text(reason, "a picture whose metadata cannot be removed; save it as JPEG or PNG");
    else if (fits(buf_span(&file->type), "message/*") && !forwarded_is_served(octets))
        buf_add_text(reason, "a mail message, whose headers name people and machines");
    else if (!is_text && memmem(octets.data, octets.len, undoable, strlen(undoable)))
        buf_add_text(reason, "which still holds the fields that exiftool has hidden");
    else if (!is_text || is_markup(buf_span(&text)))
        done = ask_exiftool(reason, octets, is_text, names, error);
    buf_free(&text);
    return done;
}

static bool search_files(struct guard_search *search, const struct guarded *guarded,
                         const struct own_names *names, struct error *error)
{
    bool done = true;
    for (size_t i = 0; done && i < guarded->post->file_count; i++) {
        const struct decoded_file *file = &guarded->post->files[i];
        if (!guarded->goes_unchanged[i] || guard_is_card_or_key(file) ||
            guard_is_allowed(search, buf_span(&file->octets)))
            continue;
        struct buf name = {0}, reason = {0};
        decode_add_file_name(&name, guarded->post, i);
        done = add_reason(&reason, file, names, error);
        if (reason.len)
            guard_stop(search, buf_span(&file->octets), "%s, %s", buf_text(&name),
                       buf_text(&reason));
        buf_free(&name);
        buf_free(&reason);
    }
    return done;
}

const struct guard guard_metadata = {"metadata", .needs_post = true, .search = search_files};
