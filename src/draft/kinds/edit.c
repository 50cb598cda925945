/* An edit replaces one of the user's posts or chat lines (UN-RFC 0042). */
#include "draft/kinds.h"

#include "article/build.h"
#include "article/marks.h"
#include "draft/targets.h"
#include "guard/undo.h"

static bool matches(struct composition *c)
{
    return c->post->supersedes.len > 0;
}

static void inherit(struct buf *value, struct span original)
{
    if (!value->data)
        buf_add(value, original);
}

/* Whether each version of a post has its own value of a header: the user's, or the push's. */
static bool is_written_anew(struct span name)
{
    static const char *const names[] = {
        "Unseenet-Version", "Newsgroups",       "Date",          "From",         "Subject",
        "References",       "Supersedes",       "Content-Type",  "Message-Kind", "Tags",
        "Content-Language", "Name-Certificate", "Encrypted",     "Author-Key",   "Signature",
        "Member-Signature", "Message-ID",       "Proof-Of-Work", "Key-Ripening", "Approved-By",
        "Approval"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is_nocase(name, names[i]))
            return true;
    return false;
}

/* A reader cannot express "Sharing: no", files that are not sent anew, a link card or a header that
 * is yet to be specified. */
static void keep_other_headers(struct composition *c, const struct article *old)
{
    for (struct span head = old->head, name, value; article_next_header(&head, &name, &value);)
        if (!is_written_anew(name))
            buf_printf(&c->draft, "%.*s: %.*s\r\n", SPAN_ARG(name), SPAN_ARG(value));
}

/* An edit may quote more of the post that the first version answers. */
static void read_quotation(struct composition *c, const struct article *old)
{
    static const struct held none;
    struct view parent;
    bool held = targets_load(c->viewer, c->spool, c->group, article_parent(old), &parent);
    compose_read_quotation(c, held ? &parent.held : &none);
    view_release(&parent);
}

static bool compose(struct composition *c, struct error *error)
{
    struct decoded *post = c->post;
    if (!compose_load_named(c, buf_span(&post->supersedes), "edit", error))
        return false;
    const struct article *old = &c->related.held.article;
    if (old->kind != KIND_POST && old->kind != KIND_CHAT)
        return error_set(error, EX_DATAERR, "only posts and chat lines can be edited");
    inherit(&post->subject, old->subject);
    inherit(&post->keywords, old->tags);
    inherit(&post->language, article_header(old, "Content-Language"));
    bool untitled =
        old->kind == KIND_CHAT ||
        (!old->subject.len && (undo_after_mark(buf_span(&post->subject), MARK_UNTITLED).data ||
                               undo_after_mark(buf_span(&post->subject), MARK_SHARED).data));
    undo_marks(&post->subject, old->subject);
    read_quotation(c, old);
    bool markdown =
        post->markdown || span_starts(article_header(old, "Content-Type"), "text/markdown");
    buf_add(&c->references, old->references);
    compose_add_head(c, untitled ? SPAN("") : buf_span(&post->subject), markdown,
                     old->message_kind.len ? old->message_kind : SPAN("post"));
    keep_other_headers(c, old);
    build_add_header(&c->draft, "Supersedes", old->message_id);
    c->has_files |= old->blobs.len > 0;
    return compose_add_text(c, error);
}

/* An earlier edit of the same post may have gone out since. */
static void update(struct spool *spool, const struct key *author, struct buf *text)
{
    (void)author;
    struct article draft;
    struct view target = {0};
    struct span first;
    if (verdict_ok(article_split(buf_span(text), &draft)) &&
        span_next_word(&draft.supersedes, &first) &&
        targets_load(NULL, spool, groups_find(spool, draft.group), first, &target))
        targets_supersede(spool, &target.held, text);
    view_release(&target);
}

const struct draft_kind kind_edit = {
    .name = "edit",
    .label = "edit",
    .may_recur = true,
    .update = update,
};

const struct composer composer_edit = {
    .is_editable = true,
    .matches = matches,
    .compose = compose,
};
