/* A chat line is a post with no subject. */
#include "draft/kinds.h"

#include "draft/undo.h"
#include "render/marks.h"

static struct span words_after_mark(const struct composition *c)
{
    return undo_after_mark(buf_span(&c->post->subject), MARK_CHAT);
}

static bool matches(struct composition *c)
{
    return !c->post->subject.len ||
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
    if (!c->references.len)
        lead_with(&c->post->text, words_after_mark(c));
    compose_add_head(c, SPAN(""), c->post->markdown, SPAN("chat"));
    return compose_add_text(c, error);
}

const struct draft_kind kind_chat = {
    .name = "chat",
    .label = "chat line",
    .may_recur = true,
    .matches = matches,
    .compose = compose,
};
