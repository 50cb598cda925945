#include "render/render.h"

#include "base/text.h"
#include "render/about.h"
#include "render/access.h"
#include "render/footer.h"
#include "render/header.h"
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
    free(renderer->pinned.items);
    free(renderer->current);
    buf_free(&renderer->text);
    buf_free(&renderer->footer);
}

void render_enter(struct renderer *renderer, struct spool *spool, struct group *group)
{
    renderer->spool = spool;
    renderer->group = group;
    free(renderer->pinned.items);
    renderer->pinned = (struct msgid_list){0};
    pins_add_pinned(spool, group, &renderer->pinned);
    if (!renderer->current)
        renderer->current = mem_alloc(CACHED_IDS, sizeof *renderer->current);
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
static void set_subject(struct renderer *renderer, const struct overview *row, struct span topic)
{
    struct buf *out = &renderer->rendering.fields[FIELD_SUBJECT];
    if (msgid_list_has(&renderer->pinned, &row->id))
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

static void set_from(struct renderer *renderer, const struct overview *row)
{
    const struct style *style = renderer->style;
    struct fingerprint author = key_fingerprint(&row->author);
    char address[] = "................@" MARK_DOMAIN;
    memcpy(address, author.text, FINGERPRINT_LENGTH);
    /* A reader would offer to cancel the user's manifest, too. */
    bool own = style->has_user && *style->user_address && row->kind != KIND_MANIFEST &&
               key_equal(&style->user, &row->author);
    struct span claimed = row->kind == KIND_MANIFEST && !row->from.len ? SPAN("Owner") : row->from;
    header_add_name(emptied(&renderer->text), claimed, &author);
    rendering_set_from(&renderer->rendering, style, buf_span(&renderer->text),
                       span_of(own ? style->user_address : address));
}

static bool is_foreign_id(struct span word)
{
    for (size_t i = 1; i + 1 < word.len; i++)
        if (word.data[i] <= ' ' || word.data[i] > '~' || strchr("<>", word.data[i]))
            return false;
    return word.len <= FOREIGN_ID_OCTETS && span_starts(word, "<") && span_ends(word, ">") &&
           span_has(word, '@') && !header_needs_encoding(word);
}

/* The one place where the ID that text starts with may be cached.  Its letters are a hash. */
static char *cache_slot(const struct renderer *renderer, const char *text)
{
    const unsigned char *id = (const unsigned char *)text;
    return renderer->current[(((id[1] * 97U + id[2]) * 97U + id[3]) * 97U + id[4]) % CACHED_IDS]
        .text;
}

/* Takes the next reference, as the ID of the version that is shown now.  What is no Message-ID
 * becomes empty. */
static struct span next_reference(struct renderer *renderer, struct span *rest)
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
    if (edits_resolve(renderer->spool, renderer->group->index, &id, &entry) == STANDING_HELD)
        id = entry.id;
    struct msgid_text shown = msgid_format(&id);
    return span_of(memcpy(cache_slot(renderer, shown.text), shown.text, sizeof shown.text));
}

static void set_references(struct renderer *renderer, const struct overview *row)
{
    struct buf *out = &renderer->rendering.fields[FIELD_REFERENCES];
    for (struct span rest = row->references; (rest = span_trim(rest)).len;) {
        struct span id = next_reference(renderer, &rest);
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

static void describe_manifest(struct renderer *renderer, const struct overview *row,
                              const struct article *article)
{
    struct verdict verdict;
    struct manifest *manifest = manifest_parse(article, &verdict);
    struct buf title = {0};
    if (manifest) {
        about_add_title(&title, manifest);
        about_add_text(&renderer->text, renderer->spool, article->group, manifest);
    }
    set_subject(renderer, row, buf_span(&title));
    buf_free(&title);
    manifest_free(manifest);
}

static void describe_post(struct renderer *renderer, const struct overview *row,
                          const struct article *article)
{
    struct buf shared = {0};
    text_add_lines(&renderer->text, article->body, "\r\n");
    if (article->body.len && !span_ends(article->body, "\n"))
        buf_add_text(&renderer->text, "\r\n");
    footer_add_share(&renderer->footer, &shared, renderer->spool, article);
    footer_add_attachments(&renderer->footer, article);
    struct span topic = row->kind == KIND_CONTROL ? article->control : row->excerpt;
    set_subject(renderer, row, row->kind == KIND_SHARE ? buf_span(&shared) : topic);
    buf_free(&shared);
}

/* article is NULL if the row tells enough. */
static void render(struct renderer *renderer, const struct overview *row,
                   const struct article *article)
{
    struct rendering *rendering = &renderer->rendering;
    rendering_start(rendering, renderer->style, renderer->group->id.text, row->number, &row->id,
                    row->date);
    set_from(renderer, row);
    set_references(renderer, row);
    set_labels(rendering, row);
    emptied(&renderer->text);
    emptied(&renderer->footer);
    if (!article) {
        set_subject(renderer, row, row->excerpt);
        rendering->body_octets = row->body_octets;
        rendering->body_lines = row->body_lines;
    } else if (row->kind == KIND_MANIFEST) {
        describe_manifest(renderer, row, article);
    } else {
        describe_post(renderer, row, article);
    }
    rendering_add_text(rendering, buf_span(&renderer->text));
    footer_add_reactions(&renderer->footer, renderer->spool, renderer->group->index, row);
    if (renderer->footer.len) {
        rendering_add_text(rendering, SPAN("\r\n" MARK_FOOTER "\r\n"));
        rendering_add_text(rendering, buf_span(&renderer->footer));
    }
    rendering_finish(rendering, renderer->style);
}

void render_row(struct renderer *renderer, const struct overview *row, bool with_body)
{
    struct held held = {0};
    bool loaded = (with_body || row->intricate) && overview_load(renderer->spool, row, &held);
    render(renderer, row, loaded ? &held.article : NULL);
    articles_release(&held);
}

bool render_by_id(struct renderer *renderer, struct spool *spool, const struct msgid *id,
                  bool only_shown)
{
    struct entry entry;
    struct held held = {0};
    struct group *group = NULL;
    if (edits_resolve(spool, 0, id, &entry) == STANDING_HELD && (entry.number || !only_shown) &&
        articles_load(spool, &entry.id, &held))
        group = groups_find(spool, held.article.group);
    bool found = group && (!only_shown || access_is_listed(spool, group));
    if (found) {
        struct overview row = overview_of(&held.article);
        row.number = entry.number;
        render_enter(renderer, spool, group);
        render(renderer, &row, &held.article);
    }
    articles_release(&held);
    return found;
}
