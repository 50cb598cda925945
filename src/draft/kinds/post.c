/* A post or a follow-up: whatever is of no other kind. */
#include "draft/kinds.h"

#include "guard/undo.h"

static bool matches(struct composition *c)
{
    (void)c;
    return true;
}

static bool compose(struct composition *c, struct error *error)
{
    if (c->references.len)
        undo_marks(&c->post->subject, c->related.held.article.subject);
    compose_add_head(c, buf_span(&c->post->subject), c->post->markdown, SPAN("post"));
    return compose_add_text(c, error);
}

const struct draft_kind kind_post = {
    .name = "post",
    .label = "post",
};

const struct composer composer_post = {
    .is_editable = true,
    .matches = matches,
    .compose = compose,
};
