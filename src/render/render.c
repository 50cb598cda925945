#include "render/render.h"

#include "article/marks.h"
#include "base/text.h"
#include "private/team.h"
#include "render/about.h"
#include "render/addressees.h"
#include "render/attachments.h"
#include "render/cover.h"
#include "render/footer.h"
#include "render/header.h"
#include "render/hidden_text.h"
#include "render/hiding.h"
#include "render/imitation.h"
#include "render/local.h"
#include "render/markdown.h"
#include "rules/pins.h"
#include "timeline/timeline.h"

#include <string.h>

enum { FIRST_WORDS_CHARACTERS = 50, LANGUAGE_OCTETS = 250 };

void render_free(struct renderer *renderer)
{
    rendering_free(&renderer->rendering);
    free(renderer->references.ids);
    author_cache_free(&renderer->authors);
    free(renderer->pinned.items);
    buf_free(&renderer->text);
    buf_free(&renderer->footer);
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

/* The user's own words stay as they are, so that an edit keeps them. */
static bool is_by_another(const struct view *view)
{
    return !viewer_is(view->viewer, &view->row.author);
}

/* topic stands for a subject where the author gave none. */
static void set_subject(struct renderer *renderer, const struct view *view, struct span topic)
{
    const struct overview *row = &view->row;
    struct buf *out = &renderer->rendering.fields[FIELD_SUBJECT];
    cover_add_marks(out, renderer->rendering.warnings);
    /* Authors often type the very same. */
    if (out->len && span_starts(row->subject, buf_text(out)) &&
        !msgid_list_has(&renderer->pinned, &row->id))
        buf_truncate(out, 0);
    if (msgid_list_has(&renderer->pinned, &row->id))
        buf_add_text(out, MARK_PINNED);
    size_t written = out->len;
    if (row->kind == KIND_MANIFEST) {
        buf_printf(out, MARK_ABOUT "%s%.*s", topic.len ? ": " : "", SPAN_ARG(topic));
    } else if (row->subject.len) {
        text_add_line(out, row->subject);
    } else {
        if (row->kind == KIND_SHARE)
            buf_add_text(out, MARK_SHARED);
        else if (row->kind == KIND_POST || row->kind == KIND_CHAT)
            buf_add_text(out, row->kind == KIND_CHAT ? MARK_CHAT : MARK_UNTITLED);
        else
            buf_printf(out, "[%s] ", article_kind_name(row->kind));
        written = out->len;
        if (!renderer->rendering.warnings)
            add_first_words(out, topic);
        buf_truncate(out, span_trim(buf_span(out)).len);
    }
    if (is_by_another(view))
        imitation_spoil_marks(out, written);
    if (row->edited && !article_kind_is_control(row->kind))
        buf_add_text(out, MARK_EDITED);
}

/* A team's reader is never shown as a person (UN-RFC 0047 section 8).  Anybody can choose any
 * team_name, so it is shown as a claim, with the ending of the inbox's fingerprint. */
static bool set_from_team(struct renderer *renderer, const struct view *view)
{
    struct team team;
    struct fingerprint owner = {0};
    if (!team_find(view->spool, &view->held.article, &team))
        return false;
    memcpy(owner.text, group_id_fingerprint(span_of(team.inbox.text)).data, FINGERPRINT_LENGTH);
    header_add_name(emptied(&renderer->text), span_of(team.name), &owner);
    rendering_set_from(&renderer->rendering, renderer->style, buf_span(&renderer->text),
                       span_of(team.inbox.text));
    return true;
}

/* Every author's name is made here. */
static void set_from(struct renderer *renderer, const struct view *view)
{
    const struct viewer *viewer = view->viewer;
    const struct overview *row = &view->row;
    if (view->is_notice || (view->is_mail && !view->held.article.author_key.data)) {
        static const struct view_sender leaf = {"unseen-push", "notices@" MARK_DOMAIN},
                                        nobody = {"anonymous", "anonymous@" MARK_DOMAIN};
        struct view_sender from = !view->is_notice         ? nobody
                                  : view->notice_from.name ? view->notice_from
                                                           : leaf;
        rendering_set_from(&renderer->rendering, renderer->style, span_of(from.name),
                           span_of(from.address));
        return;
    }
    if (view->is_mail && set_from_team(renderer, view))
        return;
    char address[] = "................@" MARK_DOMAIN;
    memcpy(address, view->author.text, FINGERPRINT_LENGTH);
    /* A manifest keeps the fingerprint's address, or the reader would offer to cancel it. */
    bool own = *viewer->user_address && row->kind != KIND_MANIFEST && !is_by_another(view);
    struct span claimed = row->kind == KIND_MANIFEST && !row->from.len ? SPAN("Owner") : row->from;
    author_add_name(emptied(&renderer->text), &renderer->authors, view, claimed);
    rendering_set_from(&renderer->rendering, renderer->style, buf_span(&renderer->text),
                       span_of(own ? viewer->user_address : address));
}

/* Looks up what holds for all articles of a group, unless the last article was of the same one. The
 * timeline changes group with each article, so there this must cost little: it shows no pins, and a
 * feed's owner follows from its ID. */
static void enter_group(struct renderer *renderer, const struct view *view)
{
    uint32_t index = view->group ? view->group->index : 0;
    const struct local_group *reached_in = view->reached_in.local;
    if (index == renderer->group && reached_in == renderer->reached_in)
        return;
    if (!renderer->group)
        renderer->in_replies = index && lists_size(view->spool, LIST_REPLIES).count;
    renderer->group = index;
    renderer->reached_in = reached_in;
    renderer->in_timeline = reached_in == &local_timeline;
    renderer->owner = (struct fingerprint){""};
    free(renderer->pinned.items);
    renderer->pinned = (struct msgid_list){0};
    if (!view->group)
        return;
    if (!renderer->in_timeline) {
        renderer->in_timeline = timeline_may_have_from(view->spool, span_of(view->group->id.text));
        pins_add_pinned(view->spool, view->group, &renderer->pinned);
    }
    struct span id = span_of(view->group->id.text);
    if (group_id_key_bound(id)) {
        memcpy(renderer->owner.text, group_id_fingerprint(id).data, FINGERPRINT_LENGTH);
        return;
    }
    const struct manifest *manifest = groups_manifest(view->spool, view->group);
    if (manifest && manifest->has_owner)
        renderer->owner = key_fingerprint(&manifest->owner);
}

/* In a header that readers show beside From, and that no author can write. */
static void mark_owner(struct renderer *renderer, const struct view *view)
{
    if (strcmp(renderer->owner.text, view->author.text) == 0)
        buf_add_text(&renderer->rendering.fields[FIELD_ORGANIZATION], "Owner of this group");
}

static void set_labels(struct rendering *rendering, const struct overview *row)
{
    struct buf *keywords = &rendering->fields[FIELD_KEYWORDS];
    for (struct span rest = row->tags, tag; span_next_field(&rest, ',', &tag);) {
        tag = text_trim(tag);
        buf_add_text(keywords, tag.len && keywords->len ? ", " : "");
        text_add_line(keywords, tag);
    }
    if (row->language.len < LANGUAGE_OCTETS &&
        span_only(row->language, "abcdefghijklmnopqrstuvwxyz, "))
        buf_add(&rendering->fields[FIELD_LANGUAGE], row->language);
}

/* With these, reading an article in one group marks it as read in the others. */
static void add_local_numbers(struct renderer *renderer, const struct view *view)
{
    const struct view_place *known = &view->reached_in;
    uint32_t number = 0;
    if (known->local)
        rendering_add_xref(&renderer->rendering, known->local->name, known->number);
    else if (renderer->in_timeline &&
             (number = lists_number(view->spool, LIST_TIMELINE, &view->row.id)))
        rendering_add_xref(&renderer->rendering, local_timeline.name, number);
    if (view->group && renderer->in_replies &&
        (number = lists_number(view->spool, LIST_REPLIES, &view->row.id)))
        rendering_add_xref(&renderer->rendering, local_replies.name, number);
}

static void describe_manifest(struct renderer *renderer, const struct view *view, bool with_body)
{
    const struct article *article = &view->held.article;
    struct verdict verdict;
    struct manifest *manifest = manifest_parse(article, &verdict);
    struct buf title = {0};
    if (manifest) {
        about_add_title(&title, manifest);
        about_add_text(&renderer->text, view->spool, view->viewer->root_list_group, article->group,
                       manifest);
        hidden_text_add_counts(&renderer->text, view, with_body);
    }
    set_subject(renderer, view, buf_span(&title));
    buf_free(&title);
    manifest_free(manifest);
}

static void describe_post(struct renderer *renderer, const struct view *view)
{
    const struct article *article = &view->held.article;
    struct buf shared = {0};
    bool laid_out = markdown_add_body(&renderer->text, view, article->body);
    footer_add_origin(&renderer->footer, article);
    footer_add_link_card(&renderer->footer, article);
    footer_add_share(&renderer->footer, &shared, &renderer->rendering, view);
    attachments_add_footer(&renderer->footer, &renderer->rendering, view);
    struct span topic = view->row.kind == KIND_CONTROL ? article->control
                        : laid_out                     ? buf_span(&renderer->text)
                                                       : view->row.excerpt;
    set_subject(renderer, view, view->row.kind == KIND_SHARE ? buf_span(&shared) : topic);
    buf_free(&shared);
}

static void add_cover(struct renderer *renderer, const struct view *view)
{
    struct buf lines = {0};
    cover_add_lines(&lines, view, !renderer->style->is_printed);
    rendering_add_text(&renderer->rendering, buf_span(&lines));
    buf_free(&lines);
}

void render_view(struct renderer *renderer, struct view *view, bool with_body)
{
    struct rendering *rendering = &renderer->rendering;
    const struct overview *row = &view->row;
    struct markdown_outline outline = {row->body_octets, row->body_lines, row->excerpt};
    bool loaded = (with_body || (row->needs_body && !markdown_read_outline(view, &outline))) &&
                  view_load(view);
    enter_group(renderer, view);
    rendering_start(rendering, renderer->style, view->newsgroup, row->number, &row->id, row->date);
    rendering->warnings = hiding_covers(view, NULL, NULL);
    add_local_numbers(renderer, view);
    set_from(renderer, view);
    references_add(&rendering->fields[FIELD_REFERENCES], &renderer->references, view);
    mark_owner(renderer, view);
    set_labels(rendering, row);
    emptied(&renderer->text);
    emptied(&renderer->footer);
    if (!loaded) {
        set_subject(renderer, view, outline.excerpt);
        rendering->body_octets = outline.octets;
        rendering->body_lines = outline.lines;
    } else if (row->kind == KIND_MANIFEST) {
        describe_manifest(renderer, view, with_body);
    } else {
        describe_post(renderer, view);
    }
    if (rendering->warnings)
        add_cover(renderer, view);
    if (is_by_another(view))
        imitation_spoil_footers(&renderer->text);
    rendering_add_text(rendering, buf_span(&renderer->text));
    if (msgid_list_has(&renderer->pinned, &row->id))
        footer_add_pin_note(&renderer->footer, view);
    if (renderer->style->is_printed)
        hidden_text_add_causes(&renderer->footer, view, MARK_FOOTER_LINE " ", "\r\n");
    if (renderer->in_timeline)
        footer_add_sharers(&renderer->footer, &renderer->authors, view);
    footer_add_reactions(&renderer->footer, view);
    footer_add_mail(&renderer->footer, view);
    addressees_render(rendering, &renderer->footer, renderer->style, view);
    footer_add_submission(&renderer->footer, view);
    if (renderer->footer.len) {
        rendering_add_text(rendering, SPAN("\r\n" MARK_FOOTER "\r\n"));
        rendering_add_text(rendering, buf_span(&renderer->footer));
    }
    rendering_finish(rendering, renderer->style);
}
