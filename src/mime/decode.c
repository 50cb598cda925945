#include "mime/decode.h"

#include "base/text.h"
#include "mime/content.h"
#include "mime/encoded.h"
#include "mime/recipients.h"

#include <string.h>

/* build_add_header would put U+FFFD in place of these.  It does so with ASCII's controls too, but
 * those are no part of anybody's words. */
static bool check_characters(struct span value, const char *what, struct error *error)
{
    struct buf clean = {0};
    bool kept = true;
    int32_t code = 0;
    for (struct span rest = value; kept && text_next(&rest, &code); value = rest) {
        buf_truncate(&clean, 0);
        text_add_line(&clean, span_head(value, value.len - rest.len));
        kept = code < 0x80 || code == 0xFFFD || !span_is(buf_span(&clean), "\uFFFD");
    }
    buf_free(&clean);
    return kept || error_set(error, EX_DATAERR, "%s has the control character U+%04X; remove it",
                             what, (unsigned)code);
}

/* Unfolds a header.  Its raw octets are UTF-8, or else in the charset of the text. */
static bool add_unfolded(struct buf *out, GMimeHeader *header, const char *what,
                         const struct decoded *post, struct error *error)
{
    char *unfolded = g_mime_utils_header_unfold(g_mime_header_get_raw_value(header));
    struct span octets = span_of(unfolded), charset = buf_span(&post->charset);
    bool shifts = span_has(octets, '\033') &&
                  span_compare_nocase(span_head(charset, 8), SPAN("iso-2022")) == 0;
    bool added = encoded_add_text(out, octets, text_is_utf8(octets) && !shifts ? SPAN("") : charset,
                                  what, error);
    g_free(unfolded);
    return added;
}

static bool add_value(struct buf *out, GMimeHeader *header, const char *name,
                      const struct decoded *post, struct error *error)
{
    char *what = mem_printf("its %s", name);
    struct buf raw = {0}, value = {0};
    bool added = add_unfolded(&raw, header, what, post, error) &&
                 encoded_add_header(&value, buf_text(&raw), what, error) &&
                 check_characters(buf_span(&value), what, error);
    buf_add_text(out, "");
    text_add_line(out, text_trim(buf_span(&value)));
    buf_free(&raw);
    buf_free(&value);
    free(what);
    return added;
}

/* name is the header's, without any "Resent-".  A fault here matters only if the post turns out to
 * be a private message. */
static void read_recipients(GMimeHeader *header, struct span name, bool resent,
                            struct decoded *post)
{
    bool x_to = span_is_nocase(name, "X-To"), to = x_to || span_is_nocase(name, "To");
    bool blind = span_is_nocase(name, "Bcc");
    if (!to && !blind && !span_is_nocase(name, "Cc"))
        return;
    struct buf value = {0}, entries = {0};
    struct error fault;
    struct buf *unclear = resent ? &post->unclear_resent : &post->unclear_to;
    if (!(add_unfolded(&value, header, "its To", post, &fault) &&
          recipients_add(&entries, buf_text(&value), &fault)) &&
        !unclear->len)
        buf_add_text(unclear, fault.text);
    post->has_x_to |=
        x_to && !resent && span_trim(span_of(g_mime_header_get_raw_value(header))).len;
    buf_add(resent ? &post->resent : to ? &post->to : &post->copies, buf_span(&entries));
    if (!blind)
        buf_add(resent ? &post->resent_named : &post->named, buf_span(&entries));
    buf_free(&value);
    buf_free(&entries);
}

/* Each resending puts its own Resent- headers above the earlier ones (RFC 5322 section 3.6.6).  So
 * those of the latest end where a name comes for the second time. */
static void read_resent(GMimeHeaderList *headers, struct decoded *post)
{
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        struct span name = span_of(g_mime_header_get_name(header));
        if (!span_is_nocase(span_head(name, strlen("Resent-")), "Resent-"))
            continue;
        if (g_mime_header_list_get_header(headers, name.data) != header)
            return;
        buf_add_text(&post->resent, "");
        read_recipients(header, span_trim(span_skip(name, strlen("Resent-"))), true, post);
    }
}

static bool read_header(GMimeHeader *header, struct decoded *post, struct error *error)
{
    const struct {
        const char *name;
        struct buf *value;
        bool is_list;
    } taken[] = {
        {"Newsgroups", &post->newsgroups, true},     {"Subject", &post->subject, false},
        {"References", &post->references, false},    {"Supersedes", &post->supersedes, false},
        {"Control", &post->control, false},          {"Keywords", &post->keywords, true},
        {"Content-Language", &post->language, true}, {"Tags", &post->keywords, true},
        {"In-Reply-To", &post->in_reply_to, true},   {"X-Allow", &post->allow, true},
    };
    struct span name = span_trim(span_of(g_mime_header_get_name(header)));
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        if (!span_is_nocase(name, taken[i].name))
            continue;
        if (taken[i].value->data && !taken[i].is_list)
            return error_set(error, EX_DATAERR, "it has two %s headers", taken[i].name);
        if (taken[i].value->len)
            buf_add_char(taken[i].value, ',');
        return add_value(taken[i].value, header, taken[i].name, post, error);
    }
    read_recipients(header, name, false, post);
    if (!span_is_nocase(name, "Content-Type") &&
        !span_is_nocase(name, "Content-Transfer-Encoding") && !span_is_nocase(name, "MIME-Version"))
        buf_printf(&post->left_out, "%s%.*s", post->left_out.len ? ", " : "", SPAN_ARG(name));
    return true;
}

static void read_from(GMimeObject *top, struct decoded *post)
{
    enum { LONGEST_FROM = 2048 };
    GMimeHeader *header = g_mime_header_list_get_header(g_mime_object_get_header_list(top), "From");
    const char *from = header ? g_mime_header_get_raw_value(header) : NULL;
    InternetAddressList *list =
        from && strlen(from) <= LONGEST_FROM ? internet_address_list_parse(NULL, from) : NULL;
    if (!list)
        return;
    InternetAddress *first = internet_address_list_get_address(list, 0);
    if (INTERNET_ADDRESS_IS_MAILBOX(first))
        buf_add_text(&post->address,
                     internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(first)));
    if (first)
        text_add_line(&post->name, span_of(internet_address_get_name(first)));
    g_object_unref(list);
}

/* Whether the reader is one that writes Content-Language unasked, from its spelling checker or its
 * locale.  A Thunderbird that hides its name is known by the UUID in its Message-ID. */
static bool adds_language(GMimeObject *top)
{
    static const char *const headers[] = {"User-Agent", "X-Mailer", "X-Newsreader"};
    static const char *const readers[] = {"Thunderbird", "Betterbird", "Icedove", "SeaMonkey",
                                          "Mozilla",     "Microsoft",  "Outlook"};
    bool named = false;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        const char *agent = g_mime_object_get_header(top, headers[i]);
        named |= agent && *agent;
        for (size_t j = 0; agent && j < COUNT_OF(readers); j++)
            if (strcasestr(agent, readers[j]))
                return true;
    }
    struct span id = span_trim(span_of(g_mime_object_get_header(top, "Message-ID"))), local;
    if (named || !span_eat(&id, "<") || !span_next_field(&id, '@', &local))
        return false;
    char *text = span_dup(local);
    bool is_uuid = g_uuid_string_is_valid(text);
    free(text);
    return is_uuid;
}

static bool read_headers(GMimeObject *top, struct decoded *post, struct error *error)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(top);
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++)
        if (!read_header(g_mime_header_list_get_header_at(headers, i), post, error))
            return false;
    read_from(top, post);
    read_resent(headers, post);
    post->is_automatic = g_mime_header_list_contains(headers, "Auto-Submitted");
    if (post->language.data && adds_language(top)) {
        buf_free(&post->language);
        buf_printf(&post->left_out, "%sContent-Language", post->left_out.len ? ", " : "");
    }
    /* The parent comes last in References, whichever header named it. */
    if (post->in_reply_to.len && !strstr(buf_text(&post->references), buf_text(&post->in_reply_to)))
        buf_printf(&post->references, " %s", buf_text(&post->in_reply_to));
    return true;
}

bool decode_post(struct span raw, struct decoded *post, struct error *error)
{
    *post = (struct decoded){0};
    struct parsed parsed;
    bool read = parse_post(raw, &parsed, error) && content_read(&parsed, post, error) &&
                read_headers(parsed.top, post, error);
    parse_free(&parsed);
    return read;
}

bool decode_head(struct span raw, struct decoded *post, struct error *error)
{
    *post = (struct decoded){0};
    struct parsed parsed;
    bool read = parse_post(raw, &parsed, error) && read_headers(parsed.top, post, error);
    parse_free(&parsed);
    return read;
}

static void replace(struct buf *old, struct buf *new)
{
    buf_free(old);
    *old = *new;
    *new = (struct buf){0};
}

void decode_prefer_resent(struct decoded *post)
{
    if (!post->resent.data)
        return;
    if (!post->resent.len && !post->unclear_resent.len)
        buf_add_text(&post->unclear_resent, "it has Resent- headers, but they name no recipient");
    buf_free(&post->copies);
    replace(&post->to, &post->resent);
    replace(&post->named, &post->resent_named);
    replace(&post->unclear_to, &post->unclear_resent);
}

struct decoded_file *decode_add_file(struct decoded *post, struct error *error)
{
    if (post->file_count < ATTACHMENT_MAX)
        return &post->files[post->file_count++];
    error_set(error, EX_DATAERR, "a post can have at most %d files", ATTACHMENT_MAX);
    return NULL;
}

void decode_add_file_name(struct buf *out, const struct decoded *post, size_t index)
{
    enum { NAME_CHARACTERS = 40 };
    if (post->files[index].name.len)
        text_add_line(out, text_head(buf_span(&post->files[index].name), NAME_CHARACTERS));
    else
        buf_printf(out, "file %zu", index + 1);
}

void decode_add_header(struct buf *out, struct span raw)
{
    char *folded = span_dup(raw), *unfolded = g_mime_utils_header_unfold(folded);
    struct buf decoded = {0};
    struct error unreported;
    bool is_decoded = text_is_utf8(span_of(unfolded)) &&
                      encoded_add_header(&decoded, unfolded, "it", &unreported);
    buf_add(out, span_trim(is_decoded ? buf_span(&decoded) : span_of(unfolded)));
    buf_free(&decoded);
    g_free(unfolded);
    free(folded);
}

void decode_free(struct decoded *post)
{
    for (struct decoded_file *file = post->files; file < post->files + post->file_count; file++) {
        buf_free(&file->octets);
        buf_free(&file->name);
        buf_free(&file->type);
        buf_free(&file->description);
    }
    struct buf *const all[] = {&post->newsgroups,  &post->subject,      &post->references,
                               &post->supersedes,  &post->control,      &post->name,
                               &post->allow,       &post->keywords,     &post->language,
                               &post->address,     &post->text,         &post->left_out,
                               &post->in_reply_to, &post->charset,      &post->to,
                               &post->copies,      &post->unclear_to,   &post->named,
                               &post->resent,      &post->resent_named, &post->unclear_resent};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buf_free(all[i]);
}
