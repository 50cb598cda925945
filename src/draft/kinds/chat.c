/* A chat line is a post with no subject.  It is shown in a stream of others, so it has only the
 * user's own words: no attribution, quotation or signature. */
#include "draft/kinds.h"

#include "article/marks.h"
#include "guard/undo.h"

static struct span words_after_mark(const struct composition *c)
{
    return undo_after_mark(buf_span(&c->post->subject), MARK_CHAT);
}

static bool takes_only_chat(const struct composition *c)
{
    return c->manifest->takes_chat && !c->manifest->takes_posts;
}

static bool matches(struct composition *c)
{
    return !c->post->subject.len || takes_only_chat(c) ||
           (words_after_mark(c).data && (!c->references.len || c->manifest->takes_chat));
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

static bool compose(struct composition *c, struct error *error)
{
    struct buf *text = &c->post->text;
    struct span subject = buf_span(&c->post->subject), words = words_after_mark(c);
    buf_truncate(text, 0);
    buf_add(text, buf_span(&c->own_text));
    if (words.data && !c->references.len)
        lead_with(text, words);
    else if (compose_has_own_subject(c) && !text->len)
        lead_with(text, subject);
    else if (compose_has_own_subject(c) &&
             !span_equal(span_head(buf_span(text), subject.len), subject))
        compose_remark(c, "a chat line has no subject, so only the text is sent");
    if (!text->len && !c->has_files)
        return error_set(
            error, EX_DATAERR,
            "it has no text of your own; a chat line leaves out quotations and the signature");
    compose_add_head(c, SPAN(""), c->post->markdown, SPAN("chat"));
    return compose_add_text(c, error);
}

const struct draft_kind kind_chat = {
    .name = "chat",
    .label = "chat line",
    .may_recur = true,
};

const struct composer composer_chat = {
    .is_editable = true,
    .matches = matches,
    .compose = compose,
};
