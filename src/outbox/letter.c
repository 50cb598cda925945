#include "outbox/letter.h"

#include "article/article.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"

enum { TITLE_CHARACTERS = 60 };

void letter_free(struct letter *letter)
{
    buf_free(&letter->text);
    buf_free(&letter->article);
    buf_free(&letter->envelope);
    buf_free(&letter->inboxes);
    buf_free(&letter->offered);
    buf_free(&letter->note);
    *letter = (struct letter){0};
}

void letter_note(struct letter *letter, struct span note)
{
    buf_truncate(&letter->note, 0);
    text_add_line(&letter->note, note);
    letter->noted = clock_now();
}

static struct article view_of(const struct letter *letter)
{
    struct article draft;
    article_split(buf_span(&letter->text), &draft);
    return draft;
}

struct span letter_header(const struct letter *letter, const char *name)
{
    struct article draft = view_of(letter);
    return article_header(&draft, name);
}

void letter_add_title(struct buf *out, const struct letter *letter)
{
    struct article draft = view_of(letter);
    struct span title = draft.control.len ? draft.control : draft.subject;
    text_add_line(out, title.len ? title : text_head(text_trim(draft.body), TITLE_CHARACTERS));
}

void letter_add_source(struct buf *out, const struct letter *letter, const char *newline)
{
    static const char *const names[] = {"Newsgroups", "Subject", "References",      "Supersedes",
                                        "Control",    "Tags",    "Content-Language"};
    struct article draft = view_of(letter);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span value = article_header(&draft, names[i]);
        if (!value.data)
            continue;
        buf_printf(out, "%s: ", names[i]);
        text_add_line(out, value);
        buf_add_text(out, newline);
    }
    if (span_starts(article_header(&draft, "Content-Type"), "text/markdown"))
        buf_printf(out, "Content-Type: text/markdown%s", newline);
    buf_add_text(out, newline);
    text_add_lines(out, draft.body, newline);
}

json_t *letter_to_json(const struct letter *letter)
{
    return mem_checked(
        json_pack("{sI ss sI ss ss ss ss ss sI}", "written", (json_int_t)letter->written, "note",
                  buf_text(&letter->note), "noted", (json_int_t)letter->noted, "text",
                  buf_text(&letter->text), "article", buf_text(&letter->article), "envelope",
                  buf_text(&letter->envelope), "inboxes", buf_text(&letter->inboxes), "offered",
                  buf_text(&letter->offered), "parked", (json_int_t)letter->parked));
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

bool letter_from_json(const json_t *object, struct letter *letter)
{
    struct article draft;
    *letter = (struct letter){0};
    return read_text(object, "text", &letter->text) &&
           read_text(object, "article", &letter->article) &&
           read_text(object, "envelope", &letter->envelope) &&
           read_text(object, "inboxes", &letter->inboxes) &&
           read_text(object, "offered", &letter->offered) &&
           read_text(object, "note", &letter->note) &&
           read_time(object, "written", &letter->written) &&
           read_time(object, "parked", &letter->parked) &&
           read_time(object, "noted", &letter->noted) &&
           verdict_ok(article_split(buf_span(&letter->text), &draft)) && draft.group.len &&
           is_article_or_empty(&letter->article) && is_article_or_empty(&letter->envelope);
}
