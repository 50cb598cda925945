#include "draft/compose.h"

#include "article/build.h"
#include "article/emoji.h"
#include "base/text.h"
#include "draft/keywords.h"
#include "draft/targets.h"
#include "draft/undo.h"
#include "render/header.h"
#include "render/marks.h"

#define TYPE_PLAIN "text/plain; charset=utf-8"
#define TYPE_MARKDOWN "text/markdown; charset=utf-8; variant=unseenet"

enum { MAX_REFERENCES = 64 };

struct composition {
    struct spool *spool;
    const struct group *group;
    const struct manifest *manifest;
    struct decoded *post;
    struct held related; /* the parent, or what is edited or cancelled; if it is held */
    struct buf references;
    struct buf *draft;
};

/* Only the network's own: any other ID may name the user's machine. */
static void add_ids(struct msgid_list *ids, struct span header)
{
    static const char domain[] = "@unseenet";
    enum { LOCAL_PART = MSGID_LENGTH - sizeof domain - 1 };
    for (size_t at = LOCAL_PART; at < header.len; at++) {
        if (!span_starts(span_skip(header, at), domain))
            continue;
        struct msgid id;
        char *text = mem_printf("<%.*s%s>", LOCAL_PART, header.data + at - LOCAL_PART, domain);
        if (msgid_parse(span_of(text), &id))
            msgid_list_add(ids, id);
        free(text);
    }
}

static bool load_named(struct composition *c, struct span header, const char *action,
                       struct error *error)
{
    struct msgid_list ids = {0};
    add_ids(&ids, header);
    bool held = ids.count && targets_load(c->spool, c->group,
                                          span_of(msgid_format(&ids.items[0]).text), &c->related);
    free(ids.items);
    return held || error_set(error, EX_DATAERR, "the post to %s is not held in %s", action,
                             c->group->id.text);
}

static void add_if_any(struct buf *draft, const char *name, struct span value)
{
    if (value.len)
        build_add_header(draft, name, value);
}

static void add_head(struct composition *c, struct span subject, const char *type, struct span kind)
{
    build_add_header(c->draft, "Subject", text_trim(subject));
    add_if_any(c->draft, "References", buf_span(&c->references));
    build_add_header(c->draft, "Content-Type", span_of(type));
    build_add_header(c->draft, "Message-Kind", kind);
}

static bool add_tags_and_text(struct composition *c, struct error *error)
{
    struct buf tags = {0}, languages = {0};
    keywords_to_tags(&tags, buf_span(&c->post->keywords));
    keywords_to_languages(&languages, buf_span(&c->post->language));
    add_if_any(c->draft, "Tags", buf_span(&tags));
    add_if_any(c->draft, "Content-Language", buf_span(&languages));
    buf_free(&tags);
    buf_free(&languages);
    buf_add_text(c->draft, "\r\n");
    for (struct span rest = buf_span(&c->post->text), line; span_next_line(&rest, &line);) {
        buf_add(c->draft, line);
        buf_add_text(c->draft, "\r\n");
    }
    return text_trim(buf_span(&c->post->text)).len ||
           error_set(error, EX_DATAERR, "it has no text after the empty line");
}

/* The text is dropped: it is a reader's stock phrase, and slrn's has its version. */
static bool compose_cancel(struct composition *c, struct error *error)
{
    struct span rest = buf_span(&c->post->control), verb = {0};
    if (!span_next_word(&rest, &verb) || !span_is_nocase(verb, "cancel"))
        return error_set(error, EX_DATAERR, "cancel is the only Control that can be posted");
    if (!load_named(c, rest, "cancel", error))
        return false;
    buf_printf(c->draft, "Control: cancel %s\r\n\r\n\r\n", msgid_format(&c->related.entry.id).text);
    return true;
}

static void inherit(struct buf *value, struct span original)
{
    if (!value->data)
        buf_add(value, original);
}

static bool compose_edit(struct composition *c, struct error *error)
{
    struct decoded *post = c->post;
    if (!load_named(c, buf_span(&post->supersedes), "edit", error))
        return false;
    const struct article *old = &c->related.article;
    if (old->kind != KIND_POST && old->kind != KIND_CHAT)
        return error_set(error, EX_DATAERR, "only posts and chat lines can be edited");
    if (old->blobs.data)
        return error_set(error, EX_DATAERR, "an edit from here would lose the post's attachments");
    inherit(&post->subject, old->subject);
    inherit(&post->keywords, old->tags);
    inherit(&post->language, article_header(old, "Content-Language"));
    bool untitled =
        old->kind == KIND_CHAT ||
        (!old->subject.len && (undo_after_mark(buf_span(&post->subject), MARK_UNTITLED).data ||
                               undo_after_mark(buf_span(&post->subject), MARK_SHARED).data));
    if (!span_equal(buf_span(&post->subject), old->subject))
        undo_marks(&post->subject);
    bool markdown =
        post->markdown || span_starts(article_header(old, "Content-Type"), "text/markdown");
    buf_add(&c->references, old->references);
    add_head(c, untitled ? SPAN("") : buf_span(&post->subject),
             markdown ? TYPE_MARKDOWN : TYPE_PLAIN,
             old->message_kind.len ? old->message_kind : SPAN("post"));
    add_if_any(c->draft, "Share-Of", article_header(old, "Share-Of"));
    add_if_any(c->draft, "Share-Group", article_header(old, "Share-Group"));
    build_add_header(c->draft, "Supersedes", old->message_id);
    return add_tags_and_text(c, error);
}

/* Readers shorten References, and a person gives only the parent, so the stored parent decides. */
static bool find_thread(struct composition *c, struct error *error)
{
    struct msgid_list ids = {0};
    add_ids(&ids, buf_span(&c->post->references));
    if (!ids.count)
        return !c->post->references.len ||
               error_set(error, EX_DATAERR, "its References name no Unseenet article");
    if (targets_load(c->spool, c->group, span_of(msgid_format(&ids.items[ids.count - 1]).text),
                     &c->related)) {
        free(ids.items);
        ids = (struct msgid_list){0};
        add_ids(&ids, c->related.article.references);
        msgid_list_add(&ids, c->related.entry.id);
    }
    for (size_t i = 0; i < ids.count; i++)
        if (i == 0 || ids.count - i < MAX_REFERENCES)
            buf_printf(&c->references, "%s%s", i ? " " : "", msgid_format(&ids.items[i]).text);
    free(ids.items);
    return true;
}

static bool compose_reaction(struct composition *c)
{
    const struct entry *parent = &c->related.entry;
    if (!c->related.raw.len || (parent->kind != KIND_POST && parent->kind != KIND_CHAT))
        return false;
    struct span emoji =
        undo_quoting(buf_span(&c->post->text), key_fingerprint(&parent->author).text);
    if (!emoji.len || !emoji_is_one(emoji) || !manifest_takes_reaction(c->manifest, emoji))
        return false;
    add_head(c, SPAN(""), TYPE_PLAIN, SPAN("reaction"));
    buf_printf(c->draft, "Reaction: %.*s\r\n\r\n%.*s\r\n", SPAN_ARG(emoji), SPAN_ARG(emoji));
    return true;
}

/* Words typed after the mark are part of the line, unless the text has them already. */
static void lead_with(struct buf *text, struct span words)
{
    if (!words.len || span_equal(span_head(span_trim(buf_span(text)), words.len), words))
        return;
    struct buf joined = {0};
    buf_printf(&joined, "%.*s\n%s", SPAN_ARG(words),
               span_trim(buf_span(text)).len ? buf_text(text) : "");
    buf_free(text);
    *text = joined;
}

static bool supply_subject(struct composition *c, struct error *error)
{
    struct span parent = c->related.article.subject;
    if (parent.len) {
        span_eat(&parent, "Re: ");
        buf_printf(&c->post->subject, "Re: %.*s", SPAN_ARG(parent));
    }
    return parent.len || c->related.raw.len || !c->manifest->takes_posts ||
           span_is(c->manifest->view, "chat") ||
           error_set(error, EX_DATAERR,
                     "it has no Subject; for a chat line, write Subject: [chat]");
}

static void hide_time_zone(struct composition *c)
{
    if (!c->related.raw.len)
        return;
    struct fingerprint author = key_fingerprint(&c->related.entry.author);
    struct buf name = {0};
    header_add_name(&name, c->related.article.from, &author);
    undo_local_time(&c->post->text, buf_span(&name));
    buf_free(&name);
}

static bool compose_post(struct composition *c, struct error *error)
{
    struct decoded *post = c->post;
    if (!find_thread(c, error))
        return false;
    hide_time_zone(c);
    if (compose_reaction(c))
        return true;
    if (!post->subject.data && !supply_subject(c, error))
        return false;
    bool follows = c->references.len > 0;
    struct span words = undo_after_mark(buf_span(&post->subject), MARK_CHAT);
    bool chat = !post->subject.len || (words.data && (!follows || c->manifest->takes_chat));
    if (chat && !follows)
        lead_with(&post->text, words);
    if (follows)
        undo_marks(&post->subject);
    add_head(c, chat ? SPAN("") : buf_span(&post->subject),
             post->markdown ? TYPE_MARKDOWN : TYPE_PLAIN, chat ? SPAN("chat") : SPAN("post"));
    return add_tags_and_text(c, error);
}

bool compose_draft(struct spool *spool, struct group *group, struct decoded *post,
                   struct buf *draft, struct error *error)
{
    struct composition c = {spool, group, groups_manifest(spool, group), post, .draft = draft};
    build_add_header(draft, "Newsgroups", span_of(group->id.text));
    if (post->references.len || post->supersedes.len)
        undo_footers(&post->text);
    while (span_ends(buf_span(&post->text), "\n\n"))
        buf_truncate(&post->text, post->text.len - 1);
    bool composed = post->control.len      ? compose_cancel(&c, error)
                    : post->supersedes.len ? compose_edit(&c, error)
                                           : compose_post(&c, error);
    articles_release(&c.related);
    buf_free(&c.references);
    return composed;
}
