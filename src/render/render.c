#include "render/render.h"

#include "base/text.h"
#include "render/about.h"
#include "render/footer.h"
#include "render/header.h"
#include "render/local.h"
#include "render/marks.h"
#include "rules/edits.h"
#include "rules/pins.h"

#include <string.h>

enum {
    FIRST_WORDS_CHARACTERS = 50,
    FOREIGN_ID_OCTETS = 250, /* RFC 5536 section 3.1.3 */
    CACHED_IDS = 16384,
};

void render_free(struct renderer *renderer)
{
    rendering_free(&renderer->rendering);
    map_free(&renderer->pinned, NULL);
    map_free(&renderer->groups_seen, NULL);
    free(renderer->current);
    buf_free(&renderer->text);
    buf_free(&renderer->footer);
}

static bool is_pinned(struct renderer *renderer, const struct view *view)
{
    struct group *group = view->group;
    if (group && group->index != renderer->last_group) {
        struct msgid_list pinned = {0};
        renderer->last_group = group->index;
        if (map_add(&renderer->groups_seen, span_of(group->id.text)))
            pins_add_pinned(view->spool, group, &pinned);
        for (size_t i = 0; i < pinned.count; i++)
            map_add(&renderer->pinned, msgid_span(&pinned.items[i]));
        free(pinned.items);
    }
    return map_get(&renderer->pinned, msgid_span(&view->row.id));
}

static struct buf *emptied(struct buf *buf)
{
    buf_truncate(buf, 0);
    return buf;
}

static void add_first_words(struct buf *out, struct span text)
{
    struct span rest = text_head(text_trim(text), FIRST_WORDS_CHARACTERS), word;
    bool cut = rest.len < text_trim(text).len;
    for (size_t count = 0; text_next_word(&rest, &word); count++) {
        if (cut && count && !rest.len)
            break;
        buf_add_text(out, count ? " " : "");
        text_add_line(out, word);
    }
    buf_add_text(out, cut ? "..." : "");
}

/* Only a pin may make a subject start as a pinned one does. */
static void add_written_subject(struct buf *out, struct span subject)
{
    if (span_eat(&subject, MARK_PINNED))
        buf_add_text(out, "(pinned) ");
    text_add_line(out, subject);
}

/* topic stands for a subject where the author gave none. */
static void set_subject(struct renderer *renderer, const struct view *view, struct span topic)
{
    const struct overview *row = &view->row;
    struct buf *out = &renderer->rendering.fields[FIELD_SUBJECT];
    if (is_pinned(renderer, view))
        buf_add_text(out, MARK_PINNED);
    if (row->kind == KIND_MANIFEST) {
        buf_printf(out, MARK_ABOUT "%s%.*s", topic.len ? ": " : "", SPAN_ARG(topic));
    } else if (row->subject.len) {
        add_written_subject(out, row->subject);
    } else {
        if (row->kind == KIND_SHARE)
            buf_add_text(out, MARK_SHARED);
        else if (row->kind == KIND_POST || row->kind == KIND_CHAT)
            buf_add_text(out, row->kind == KIND_CHAT ? MARK_CHAT : MARK_UNTITLED);
        else
            buf_printf(out, "[%s] ", article_kind_name(row->kind));
        add_first_words(out, topic);
        buf_truncate(out, span_trim(buf_span(out)).len);
    }
    if (row->edited && !article_kind_is_control(row->kind))
        buf_add_text(out, MARK_EDITED);
}

/* Every author's name is made here. */
static void set_from(struct renderer *renderer, const struct view *view)
{
    const struct viewer *viewer = view->viewer;
    const struct overview *row = &view->row;
    if (view->is_notice) {
        rendering_set_from(&renderer->rendering, renderer->style, SPAN("unseen-push"),
                           SPAN("notices@" MARK_DOMAIN));
        return;
    }
    struct fingerprint author = key_fingerprint(&row->author);
    char address[] = "................@" MARK_DOMAIN;
    memcpy(address, author.text, FINGERPRINT_LENGTH);
    /* A manifest keeps the fingerprint's address, or the reader would offer to cancel it. */
    bool own = viewer->has_user && *viewer->user_address && row->kind != KIND_MANIFEST &&
               key_equal(&viewer->user, &row->author);
    struct span claimed = row->kind == KIND_MANIFEST && !row->from.len ? SPAN("Owner") : row->from;
    header_add_name(emptied(&renderer->text), claimed, &author);
    rendering_set_from(&renderer->rendering, renderer->style, buf_span(&renderer->text),
                       span_of(own ? viewer->user_address : address));
}

static bool is_foreign_id(struct span word)
{
    for (size_t i = 1; i + 1 < word.len; i++)
        if (word.data[i] <= ' ' || word.data[i] > '~' || strchr("<>", word.data[i]))
            return false;
    return word.len <= FOREIGN_ID_OCTETS && span_starts(word, "<") && span_ends(word, ">") &&
           span_has(word, '@') && !header_needs_encoding(word);
}

/* The cache's slot for the ID that text starts with.  An ID is a hash already, so its first letters
 * serve as the index. */
static char *cache_slot(const struct renderer *renderer, const char *text)
{
    const unsigned char *id = (const unsigned char *)text;
    return renderer->current[(((id[1] * 97U + id[2]) * 97U + id[3]) * 97U + id[4]) % CACHED_IDS]
        .text;
}

/* Takes the next reference, as the ID of the version that is shown now.  What is no Message-ID
 * becomes empty. */
static struct span next_reference(struct renderer *renderer, const struct view *view,
                                  struct span *rest)
{
    struct span word = span_head(*rest, MSGID_LENGTH);
    if (word.len == MSGID_LENGTH && *word.data == '<' &&
        memcmp(cache_slot(renderer, word.data), word.data, word.len) == 0 &&
        (rest->len == word.len || rest->data[word.len] == ' ')) {
        *rest = span_skip(*rest, word.len);
        return word;
    }
    struct msgid id;
    struct entry entry;
    span_next_word(rest, &word);
    if (!msgid_parse(word, &id))
        return is_foreign_id(word) ? word : SPAN("");
    if (view->group && edits_resolve(view->spool, view->group->index, &id, &entry) == STANDING_HELD)
        id = entry.id;
    struct msgid_text shown = msgid_format(&id);
    return span_of(memcpy(cache_slot(renderer, shown.text), shown.text, sizeof shown.text));
}

static void set_references(struct renderer *renderer, const struct view *view)
{
    struct buf *out = &renderer->rendering.fields[FIELD_REFERENCES];
    for (struct span rest = view->row.references; (rest = span_trim(rest)).len;) {
        struct span id = next_reference(renderer, view, &rest);
        if (id.len && out->len)
            buf_add_char(out, ' ');
        buf_add(out, id);
    }
    const char *own = buf_text(&renderer->rendering.fields[FIELD_MESSAGE_ID]);
    memcpy(cache_slot(renderer, own), own, MSGID_LENGTH);
}

static void set_labels(struct rendering *rendering, const struct overview *row)
{
    struct buf *keywords = &rendering->fields[FIELD_KEYWORDS];
    for (struct span rest = row->tags, tag; span_next_field(&rest, ',', &tag);) {
        tag = text_trim(tag);
        buf_add_text(keywords, tag.len && keywords->len ? ", " : "");
        text_add_line(keywords, tag);
    }
    if (row->language.len < FOREIGN_ID_OCTETS &&
        span_only(row->language, "abcdefghijklmnopqrstuvwxyz, "))
        buf_add(&rendering->fields[FIELD_LANGUAGE], row->language);
}

/* With these, reading an article in one group marks it as read in the others. */
static void add_local_numbers(struct rendering *rendering, const struct view *view)
{
    for (const struct local_group *local = NULL; view->group && (local = local_next(local));) {
        uint32_t number = local->number_of ? local->number_of(view) : 0;
        if (number)
            rendering_add_xref(rendering, local->name, number);
    }
}

static void describe_manifest(struct renderer *renderer, const struct view *view)
{
    const struct article *article = &view->held.article;
    struct verdict verdict;
    struct manifest *manifest = manifest_parse(article, &verdict);
    struct buf title = {0};
    if (manifest) {
        about_add_title(&title, manifest);
        about_add_text(&renderer->text, view->spool, article->group, manifest);
    }
    set_subject(renderer, view, buf_span(&title));
    buf_free(&title);
    manifest_free(manifest);
}

static void describe_post(struct renderer *renderer, const struct view *view)
{
    const struct article *article = &view->held.article;
    struct buf shared = {0};
    text_add_lines(&renderer->text, article->body, "\r\n");
    if (article->body.len && !span_ends(article->body, "\n"))
        buf_add_text(&renderer->text, "\r\n");
    footer_add_share(&renderer->footer, &shared, view);
    footer_add_attachments(&renderer->footer, article);
    struct span topic = view->row.kind == KIND_CONTROL ? article->control : view->row.excerpt;
    set_subject(renderer, view, view->row.kind == KIND_SHARE ? buf_span(&shared) : topic);
    buf_free(&shared);
}

void render_view(struct renderer *renderer, struct view *view, bool with_body)
{
    struct rendering *rendering = &renderer->rendering;
    const struct overview *row = &view->row;
    bool loaded = (with_body || row->needs_body) && view_load(view);
    if (!renderer->current)
        renderer->current = mem_alloc(CACHED_IDS, sizeof *renderer->current);
    rendering_start(rendering, renderer->style, view->newsgroup, row->number, &row->id, row->date);
    add_local_numbers(rendering, view);
    set_from(renderer, view);
    set_references(renderer, view);
    set_labels(rendering, row);
    emptied(&renderer->text);
    emptied(&renderer->footer);
    if (!loaded) {
        set_subject(renderer, view, row->excerpt);
        rendering->body_octets = row->body_octets;
        rendering->body_lines = row->body_lines;
    } else if (row->kind == KIND_MANIFEST) {
        describe_manifest(renderer, view);
    } else {
        describe_post(renderer, view);
    }
    rendering_add_text(rendering, buf_span(&renderer->text));
    footer_add_reactions(&renderer->footer, view);
    if (renderer->footer.len) {
        rendering_add_text(rendering, SPAN("\r\n" MARK_FOOTER "\r\n"));
        rendering_add_text(rendering, buf_span(&renderer->footer));
    }
    rendering_finish(rendering, renderer->style);
}
