#include "render/footer.h"

#include "article/date.h"
#include "article/emoji.h"
#include "article/marks.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/encoding.h"
#include "base/map.h"
#include "base/text.h"
#include "private/closed.h"
#include "private/mailbox.h"
#include "private/team.h"
#include "render/attachments.h"
#include "render/cover.h"
#include "render/header.h"
#include "render/hidden_text.h"
#include "render/hiding.h"
#include "render/layout.h"
#include "render/markdown.h"
#include "rules/edits.h"
#include "rules/pins.h"
#include "spool/relations.h"
#include "timeline/timeline.h"

#include <inttypes.h>

#define LINE MARK_FOOTER_LINE " "

enum { EMOJI_PER_LINE = 10, SHARED_CHARACTERS = 2000, NAME_CHARACTERS = 200, NAMED_SHARERS = 8 };
enum { VALUE_CHARACTERS = 300, URL_OCTETS = 2048 };

struct reaction_tally {
    struct span emoji;
    size_t count;
};

static int newest_first(const void *a, const void *b)
{
    const struct relation *first = a, *second = b;
    if (first->date != second->date)
        return first->date > second->date ? -1 : 1;
    return (first->sequence < second->sequence) - (first->sequence > second->sequence);
}

static int commonest_first(const void *a, const void *b)
{
    const struct reaction_tally *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return span_compare(first->emoji, second->emoji);
}

/* Moves the reactions to one version into all. */
static void gather(struct relations *all, struct spool *spool, const struct msgid *version)
{
    struct relations found = relations_to(spool, RELATION_REACTION, version);
    for (size_t i = 0; i < found.count; i++) {
        all->items = mem_grow(all->items, all->count, sizeof *all->items);
        all->items[all->count++] = found.items[i];
    }
    free(found.items);
}

/* Fills tallies from each key's newest reaction, and returns how many there are. */
static size_t count_reactions(struct relations *all, const struct view *view,
                              struct reaction_tally *tallies)
{
    struct map counted = {0};
    size_t kinds = 0;
    qsort(all->items, all->count, sizeof *all->items, newest_first);
    for (const struct relation *next = all->items; next < all->items + all->count; next++) {
        if (next->group != view->group->index || hiding_hides_key(view, &next->author) ||
            (all->count > 1 && !map_add(&counted, span_make(&next->author, KEY_SIZE))))
            continue;
        size_t i = 0;
        while (i < kinds && !emoji_equal(tallies[i].emoji, buf_span(&next->value)))
            i++;
        kinds += i == kinds;
        tallies[i] = (struct reaction_tally){buf_span(&next->value), tallies[i].count + 1};
    }
    map_free(&counted, NULL);
    qsort(tallies, kinds, sizeof *tallies, commonest_first);
    return kinds;
}

void footer_add_mail(struct buf *out, const struct view *view)
{
    if (!view->is_mail || view->is_notice)
        return;
    const struct article *message = &view->held.article;
    struct held reaction;
    if (mailbox_load_reaction(view->spool, view->viewer->reading_key, message, &reaction) &&
        reaction.article.reaction.len)
        buf_printf(out, LINE "%.*s 1\r\n", SPAN_ARG(reaction.article.reaction));
    articles_release(&reaction);

    struct group_id back = view_reply_inbox(view);
    if (!message->author_key.data)
        buf_add_text(out, LINE "Anonymous: no key has signed this message.\r\n");
    struct team usual;
    if (team_find(view->spool, message, &usual))
        buf_printf(out, LINE "Written on behalf of %s, by one of its readers.\r\n",
                   usual.inbox.text);
    else
        usual.inbox = group_id_make("inbox", &message->author);
    bool is_sent = message->author_key.data && viewer_is(view->viewer, &message->author);
    if (is_sent && group_id_named(message->group, "inbox"))
        buf_printf(out, LINE "Sent in private to %.*s@" MARK_DOMAIN "\r\n",
                   SPAN_ARG(group_id_fingerprint(message->group)));
    else if (is_sent)
        buf_printf(out, LINE "Sent in private to %.*s\r\n", SPAN_ARG(message->group));
    else if (*back.text && strcmp(back.text, usual.inbox.text) != 0)
        buf_printf(out, LINE "A follow-up will go to %s, as the sender asks.\r\n", back.text);
}

void footer_add_submission(struct buf *out, const struct view *view)
{
    if (!view->is_submission)
        return;
    const struct article *post = &view->held.article;
    buf_printf(out, LINE "%s %.*s\r\n",
               post->supersedes.len ? "An edit, submitted to" : "Submitted to",
               SPAN_ARG(post->group));
    buf_add_text(out, LINE "Follow up with \"approve\", or with \"reject\" and any reason.\r\n");
    buf_add_text(out, LINE "What you write after that word goes to the author in private.\r\n");
}

void footer_add_reactions(struct buf *out, const struct view *view)
{
    if (!view->group)
        return;
    struct spool *spool = view->spool;
    const struct overview *post = &view->row;
    uint32_t group = view->group->index;
    struct relations all = {0};
    struct msgid_list earlier = {0};
    gather(&all, spool, &post->id);
    if (post->edited)
        edits_add_earlier(spool, &(struct entry){.id = post->id, .group = group}, &earlier);
    for (size_t i = 0; i < earlier.count; i++)
        gather(&all, spool, &earlier.items[i]);
    free(earlier.items);
    closed_open_reactions(spool, view->viewer->reading_key, &all);
    if (!all.count) {
        relations_free(&all);
        return;
    }
    struct reaction_tally *tallies = mem_alloc(all.count, sizeof *tallies);
    size_t kinds = count_reactions(&all, view, tallies);
    for (size_t i = 0; i < kinds; i++) {
        buf_add_text(out, i % EMOJI_PER_LINE ? "  " : LINE);
        text_add_line(out, tallies[i].emoji);
        buf_printf(out, " %zu", tallies[i].count);
        if ((i + 1) % EMOJI_PER_LINE == 0 || i + 1 == kinds)
            buf_add_text(out, "\r\n");
    }
    free(tallies);
    relations_free(&all);
}

static void add_line(struct buf *out, const char *label, struct span text)
{
    buf_printf(out, MARK_FOOTER_LINE "%s%s", *label || text.len ? " " : "", label);
    text_add_lines(out, text, "");
    buf_add_text(out, "\r\n");
}

static void add_card(struct buf *out, const struct view *view, const struct article *share)
{
    const struct article *target = &view->held.article;
    struct fingerprint author = key_fingerprint(&target->author);
    add_line(out, "Shared from ", target->group);
    buf_add_text(out, LINE "By ");
    header_add_name(out, target->from, &author);
    buf_printf(out, " <%s@" MARK_DOMAIN ">, %s UTC\r\n", author.text,
               clock_format_brief(target->date).text);
    if (target->supersedes.len && target->date > share->date)
        add_line(out, "Edited after it was shared", SPAN(""));
    add_line(out, "As ", target->message_id);
    if (target->subject.len)
        add_line(out, "Subject: ", text_head(target->subject, NAME_CHARACTERS));
    add_line(out, "", SPAN(""));
}

static void add_excerpt(struct buf *out, const struct view *view)
{
    const struct article *target = &view->held.article;
    struct span start = text_head(target->body, SHARED_CHARACTERS);
    struct buf text = {0};
    markdown_add_body(&text, view, start);
    for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);)
        add_line(out, line.len ? "  " : "", line);
    buf_free(&text);
    if (start.len < target->body.len)
        add_line(out, "The original goes on.", SPAN(""));
}

/* The card of a post that is covered has its warnings in place of its text and files. */
static void add_shared(struct buf *out, struct buf *title, struct rendering *rendering,
                       const struct view *target, const struct article *share)
{
    const struct article *post = &target->held.article;
    unsigned warnings = hiding_covers(target, NULL, NULL);
    add_card(out, target, share);
    cover_add_marks(title, warnings);
    buf_add(title, post->subject.len || warnings ? post->subject : post->body);
    if (warnings) {
        hidden_text_add_warnings(out, target, LINE, "\r\n");
        add_line(out, "Open the original to read it.", SPAN(""));
    } else {
        add_excerpt(out, target);
        attachments_add_footer(out, rendering, target);
    }
}

static const char *why_missing(struct spool *spool, const struct group *group,
                               const struct msgid *id)
{
    struct entry entry;
    if (!group)
        return "That group is not pulled here.";
    if (!articles_find(spool, id, &entry))
        return "The post has not come here.";
    if (entry.fate == FATE_HELD)
        return "It names no post in that group.";
    return entry.fate == FATE_EXPIRED ? "The post has expired." : "The post was withdrawn.";
}

void footer_add_share(struct buf *out, struct buf *title, struct rendering *rendering,
                      const struct view *view)
{
    struct spool *spool = view->spool;
    const struct article *article = &view->held.article;
    struct span named = article_header(article, "Share-Of");
    if (!named.data)
        return;
    struct span group_id = span_head(article_header(article, "Share-Group"), GROUP_ID_MAX);
    const struct group *group = groups_find(spool, group_id);
    struct msgid id = msgid_of(named);
    struct view target = {0};
    /* A closed group's post is never shown here: a follow-up would repeat its subject in public. */
    bool found = group && !group->removed &&
                 view_find(&target, view->viewer, spool, group, &id, VIEW_HELD) &&
                 !target.is_encrypted &&
                 (target.row.kind == KIND_POST || target.row.kind == KIND_CHAT);
    if (found && !hiding_hides(&target, NULL, NULL)) {
        add_shared(out, title, rendering, &target, article);
    } else {
        add_line(out, "Shared from ", group_id);
        if (found)
            hidden_text_add_causes(out, &target, LINE, "\r\n");
        else
            add_line(out, why_missing(spool, group, &id), SPAN(""));
        if (!found && msgid_parse(named, &id) && !articles_find(spool, &id, &(struct entry){0}))
            buf_printf(out, LINE "To fetch, run: %s --article '%s'\r\n", commands_pull(),
                       msgid_format(&id).text);
        buf_printf(title, "from %.*s", SPAN_ARG(group_id_name(group_id)));
    }
    view_release(&target);
}

void footer_add_sharers(struct buf *out, struct author_cache *authors, const struct view *view)
{
    struct relations shares =
        timeline_shares_of(view->spool, view->group, &view->row.id, view->row.edited);
    struct map named = {0};
    for (size_t i = shares.count; i-- && named.count <= NAMED_SHARERS;) {
        struct view share;
        if (view_find(&share, view->viewer, view->spool, NULL, &shares.items[i].owner,
                      VIEW_SHOWN) &&
            map_add(&named, span_of(share.author.text))) {
            buf_add_text(out, LINE "Shared by ");
            if (named.count > NAMED_SHARERS)
                buf_add_text(out, "others too");
            else
                author_add_name(out, authors, &share, share.row.from);
            buf_add_text(out, "\r\n");
        }
        view_release(&share);
    }
    map_free(&named, NULL);
    relations_free(&shares);
}

/* Adds lines that are separated by LF, wrapped, and empties text. */
static void add_wrapped(struct buf *out, struct buf *text)
{
    struct layout layout = {out, .limit = SIZE_MAX};
    layout_indent(&layout, LINE, LINE);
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

void footer_add_origin(struct buf *out, const struct article *article)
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
    add_wrapped(out, &text);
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

void footer_add_link_card(struct buf *out, const struct article *article)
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
    add_wrapped(out, &text);
}

void footer_add_pin_note(struct buf *out, const struct view *view)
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
        add_wrapped(out, &text);
}
