#include "outbox/queued.h"

#include "article/article.h"
#include "article/json.h"
#include "article/marks.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "crypto/box.h"

#include <sodium.h>

enum { TITLE_CHARACTERS = 60 };

void queued_free(struct queued *queued)
{
    buf_free(&queued->kind);
    buf_free(&queued->text);
    buf_free(&queued->sealed);
    buf_free(&queued->blobs);
    buf_free(&queued->portals);
    json_decref(queued->state);
    buf_free(&queued->article);
    buf_free(&queued->envelope);
    buf_free(&queued->inboxes);
    buf_free(&queued->offered);
    buf_free(&queued->note);
    buf_free(&queued->sealed_article);
    *queued = (struct queued){0};
}

void queued_note(struct queued *queued, struct span note)
{
    buf_truncate(&queued->note, 0);
    text_add_line(&queued->note, note);
    queued->noted = clock_now();
    queued->locked = false;
}

static struct article split(struct span text)
{
    struct article draft;
    return verdict_ok(article_split(text, &draft)) ? draft : (struct article){0};
}

struct span queued_header(const struct queued *queued, const char *name)
{
    struct article draft = split(buf_span(&queued->text));
    return article_header(&draft, name);
}

struct span queued_group(const struct queued *queued)
{
    return *queued->recipient.text ? span_of(queued->recipient.text)
                                   : queued_header(queued, "Newsgroups");
}

bool queued_is_signed(const struct queued *queued)
{
    return queued->article.len || queued->sealed_article.len;
}

bool queued_open_article(struct queued *queued, const struct key_pair *author)
{
    struct buf *sealed = &queued->sealed_article;
    uint8_t *box = mem_alloc(sealed->len, 1);
    size_t len;
    struct box_key key;
    box_key_of(&key, author);
    bool opened = !sealed->len || (encoding_from_base64(buf_span(sealed), box, sealed->len, &len) &&
                                   box_open(&queued->article, span_make(box, len), &key));
    if (opened) {
        buf_free(sealed);
        queued->sealed_to = &author->public;
    }
    sodium_memzero(&key, sizeof key);
    free(box);
    return opened;
}

bool queued_is_post(const struct queued *queued)
{
    struct span kind = queued_header(queued, "Message-Kind");
    return span_is(kind, "post") || span_is(kind, "share");
}

void queued_add_title(struct buf *out, const struct queued *queued)
{
    struct article draft = split(buf_span(&queued->text));
    struct span action = article_header(&draft, "Action");
    struct span title = action.len           ? action
                        : queued->sealed.len ? SPAN("private")
                        : draft.control.len  ? draft.control
                                             : draft.subject;
    text_add_line(out, title.len ? title : text_head(text_trim(draft.body), TITLE_CHARACTERS));
}

/* A subject that looks like an encoded word must be encoded, or it would be decoded. */
static void add_subject(struct buf *out, const struct article *draft)
{
    buf_add_text(out, "Subject: ");
    if (draft->kind == KIND_CHAT) {
        buf_add(out, span_trim(SPAN(MARK_CHAT)));
    } else if (draft->subject.len && memmem(draft->subject.data, draft->subject.len, "=?", 2)) {
        buf_add_text(out, "=?utf-8?Q?");
        for (const char *at = draft->subject.data; at < draft->subject.data + draft->subject.len;
             at++)
            buf_printf(out, span_has(SPAN("=?_"), *at) ? "=%02X" : "%c", *at);
        buf_add_text(out, "?=");
    } else {
        buf_add(out, draft->subject);
    }
    buf_add_char(out, '\n');
}

void queued_add_source(struct buf *out, struct span text)
{
    static const char *const names[] = {"References", "Supersedes", "Control", "Tags",
                                        "Content-Language"};
    struct article draft = split(text);
    buf_printf(out, "Newsgroups: %.*s\n", SPAN_ARG(draft.group));
    if (draft.subject.data || draft.kind == KIND_CHAT)
        add_subject(out, &draft);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span value = article_header(&draft, names[i]);
        if (value.len)
            buf_printf(out, "%s: %.*s\n", names[i], SPAN_ARG(value));
    }
    if (span_starts(article_header(&draft, "Content-Type"), "text/markdown"))
        buf_add_text(out, "Content-Type: text/markdown\n");
    buf_add_char(out, '\n');
    for (struct span rest = draft.body, line; span_next_line(&rest, &line);)
        buf_printf(out, "%.*s\n", SPAN_ARG(line));
}

static void seal_article(json_t *object, const struct queued *queued)
{
    struct buf box = {0}, text = {0};
    if (!box_seal(&box, buf_span(&queued->article), queued->sealed_to))
        abort(); /* the key is that of a pair */
    encoding_add_base64(&text, box.data, box.len);
    json_object_set_new(object, "article", json_string(""));
    json_object_set_new(object, "sealed_article", json_string(buf_text(&text)));
    buf_free(&box);
    buf_free(&text);
}

json_t *queued_to_json(const struct queued *queued)
{
    json_t *object = mem_checked(
        json_pack("{ss ss* ss* sO* sI ss sI ss ss ss ss ss sI so* ss*}", "kind",
                  buf_text(&queued->kind), "blobs", queued->blobs.len ? queued->blobs.data : NULL,
                  "sealed", queued->sealed.len ? queued->sealed.data : NULL, "state", queued->state,
                  "written", (json_int_t)queued->written, "note", buf_text(&queued->note), "noted",
                  (json_int_t)queued->noted, "text", buf_text(&queued->text), "article",
                  buf_text(&queued->article), "envelope", buf_text(&queued->envelope), "inboxes",
                  buf_text(&queued->inboxes), "offered", buf_text(&queued->offered), "parked",
                  (json_int_t)queued->parked, "locked", queued->locked ? json_true() : NULL,
                  "portals", queued->portals.len ? queued->portals.data : NULL));
    if (queued->over_quota)
        json_object_set_new(object, "over_quota", json_integer(queued->over_quota));
    if (queued->sealed_article.len)
        json_object_set_new(object, "sealed_article", json_string(queued->sealed_article.data));
    else if (queued->sealed_to && queued->article.len)
        seal_article(object, queued);
    return object;
}

static bool read_text(const json_t *object, const char *name, struct buf *text)
{
    struct span value = json_member_span(object, name);
    buf_add(text, value);
    return value.data != NULL;
}

static bool read_time(const json_t *object, const char *name, int64_t *time)
{
    const json_t *value = json_object_get(object, name);
    *time = json_integer_value(value);
    return json_is_within(value, 0, INT64_C(253402300799)); /* the end of the year 9999 */
}

static bool is_article_or_empty(const struct buf *raw)
{
    struct article article;
    return !raw->len || verdict_ok(article_parse(buf_span(raw), &article));
}

bool queued_from_json(const json_t *object, struct queued *queued)
{
    struct article draft;
    *queued = (struct queued){.state = json_incref(json_object_get(object, "state")),
                              .locked = json_is_true(json_object_get(object, "locked"))};
    buf_add(&queued->kind, json_member_span(object, "kind"));
    buf_add(&queued->sealed, json_member_span(object, "sealed"));
    buf_add(&queued->sealed_article, json_member_span(object, "sealed_article"));
    buf_add(&queued->blobs, json_member_span(object, "blobs"));
    buf_add(&queued->portals, json_member_span(object, "portals"));
    return read_text(object, "text", &queued->text) &&
           read_text(object, "article", &queued->article) &&
           read_text(object, "envelope", &queued->envelope) &&
           read_text(object, "inboxes", &queued->inboxes) &&
           read_text(object, "offered", &queued->offered) &&
           read_text(object, "note", &queued->note) &&
           read_time(object, "written", &queued->written) &&
           read_time(object, "parked", &queued->parked) &&
           (!json_object_get(object, "over_quota") ||
            read_time(object, "over_quota", &queued->over_quota)) &&
           read_time(object, "noted", &queued->noted) &&
           verdict_ok(article_split(buf_span(&queued->text), &draft)) && draft.group.len &&
           is_article_or_empty(&queued->article) && is_article_or_empty(&queued->envelope);
}
