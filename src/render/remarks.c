#include "render/remarks.h"

#include "article/date.h"
#include "article/marks.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "render/layout.h"
#include "rules/pins.h"

enum { VALUE_CHARACTERS = 300, URL_OCTETS = 2048 };

/* Adds lines that are separated by LF, wrapped, and empties text. */
static void add_to_footer(struct buf *out, struct buf *text)
{
    struct layout layout = {out, .limit = SIZE_MAX};
    layout_indent(&layout, MARK_FOOTER_LINE " ", MARK_FOOTER_LINE " ");
    layout_add_wrapped(&layout, buf_span(text));
    layout_free(&layout);
    buf_free(text);
}

static void add_value(struct buf *text, const char *before, struct span value)
{
    if (!value.len)
        return;
    buf_add_text(text, before);
    text_add_line(text, text_head(value, VALUE_CHARACTERS));
}

void remarks_add_origin(struct buf *out, const struct article *article)
{
    struct span network = article_header(article, "Origin-Network");
    struct span written = article_header(article, "Origin-Date");
    int64_t date = 0;
    /* A gateway copies the other network's date, in whatever form that has. */
    bool dated = written.len && (clock_parse_iso(written, &date) || date_parse(written, &date)) &&
                 date <= article->date;
    if (!network.len && !dated)
        return;
    struct buf text = {0};
    buf_add_text(&text, "Imported");
    add_value(&text, " from ", network);
    buf_add_text(&text, ", says its poster");
    if (dated)
        buf_printf(&text, "\nFirst published %s UTC", clock_format_brief(date).text);
    add_value(&text, "\nOriginal author: ", article_header(article, "Origin-From"));
    add_value(&text, "\nOriginal ID: ", article_header(article, "Origin-ID"));
    add_to_footer(out, &text);
}

/* Decodes one parameter of a card into room, which has URL_OCTETS.  Empty if it is missing. */
static struct span card_value(struct span card, const char *prefix, uint8_t *room)
{
    size_t len;
    for (struct span field; span_next_field(&card, ';', &field);) {
        field = span_trim(field);
        if (span_eat(&field, prefix) && encoding_from_base64(field, room, URL_OCTETS, &len))
            return text_trim(span_make(room, len));
    }
    return SPAN("");
}

/* A card may describe only a link that the reader can see. */
static bool is_in_text(struct span url, struct span text)
{
    struct span page = url;
    span_next_field(&url, '#', &page);
    page.len -= span_ends(page, "/");
    return (span_is_nocase(span_head(page, 7), "http://") ||
            span_is_nocase(span_head(page, 8), "https://")) &&
           text.len && memmem(text.data, text.len, page.data, page.len);
}

void remarks_add_link_card(struct buf *out, const struct article *article)
{
    struct span card = article_header(article, "Link-Card");
    uint8_t url_room[URL_OCTETS], room[URL_OCTETS];
    struct span url = card_value(card, "url=", url_room), title = card_value(card, "title=", room);
    if (!title.len || !is_in_text(url, article->body))
        return;
    struct buf text = {0};
    buf_printf(&text, "%cLink: <", LAYOUT_KEEP);
    text_add_line(&text, url);
    buf_printf(&text, ">%c", LAYOUT_KEPT);
    add_value(&text, "\nThe poster's preview: ", title);
    add_value(&text, " - ", card_value(card, "site=", room));
    add_value(&text, "\n", card_value(card, "desc=", room));
    add_to_footer(out, &text);
}

void remarks_add_pin_note(struct buf *out, const struct view *view)
{
    struct msgid pin;
    struct view marker = {0};
    struct buf text = {0};
    if (pins_find(view->spool, view->group, &view->row.id, &pin) &&
        view_find(&marker, view->viewer, view->spool, view->group, &pin, VIEW_HELD))
        for (struct span rest = marker.held.article.body, word; text_next_word(&rest, &word);)
            add_value(&text, text.len ? " " : "Pinned: ", word);
    view_release(&marker);
    if (text.len)
        add_to_footer(out, &text);
}
