/* A cancel withdraws one of the user's posts. */
#include "draft/kinds.h"

#include "article/build.h"
#include "draft/targets.h"

static bool matches(struct composition *c)
{
    return c->post->control.len > 0;
}

/* The text is dropped: it is a reader's stock phrase, and slrn's has its version. */
static bool compose(struct composition *c, struct error *error)
{
    struct span rest = buf_span(&c->post->control), verb = {0};
    if (!span_next_word(&rest, &verb) || !span_is_nocase(verb, "cancel"))
        return error_set(error, EX_DATAERR, "cancel is the only Control that can be posted");
    if (!compose_load_named(c, rest, "cancel", error))
        return false;
    buf_printf(&c->draft, "Control: cancel %s\r\n\r\n\r\n",
               msgid_format(&c->related.held.entry.id).text);
    return true;
}

/* An edit may have replaced the post since, and nodes cancel only the version that they hold. */
static void update(struct spool *spool, const struct key *author, struct buf *text)
{
    (void)author;
    struct article draft;
    struct view target = {0};
    if (verdict_ok(article_split(buf_span(text), &draft)) &&
        targets_load(NULL, spool, groups_find(spool, draft.group), draft.argument, &target)) {
        char *control = mem_printf("cancel %s", msgid_format(&target.held.entry.id).text);
        build_set_header(text, "Control", span_of(control));
        free(control);
    }
    view_release(&target);
}

const struct draft_kind kind_cancel = {
    .name = "cancel",
    .label = "cancel",
    .update = update,
};

const struct composer composer_cancel = {
    .matches = matches,
    .compose = compose,
};
