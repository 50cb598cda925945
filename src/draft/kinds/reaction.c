/* A follow-up whose own text is one emoji is a reaction (UN-RFC 0048). */
#include "draft/kinds.h"

#include "draft/targets.h"
#include "rules/reactions.h"

static bool matches(struct composition *c)
{
    struct span emoji = compose_own_emoji(c, "");
    return emoji.len && !c->has_files && manifest_takes_reaction(c->manifest, emoji);
}

static bool compose(struct composition *c, struct error *error)
{
    (void)error;
    struct span emoji = compose_own_emoji(c, "");
    if (compose_has_own_subject(c))
        compose_remark(c, "a reaction has no subject, so only the emoji is sent");
    compose_add_head(c, SPAN(""), false, SPAN("reaction"));
    buf_printf(&c->draft, "Reaction: %.*s\r\n\r\n%.*s\r\n", SPAN_ARG(emoji), SPAN_ARG(emoji));
    return true;
}

/* A key has one reaction under a post, so it replaces the one that the user gave before. */
static void update(struct spool *spool, const struct key *author, struct buf *text)
{
    struct article draft;
    if (!verdict_ok(article_split(buf_span(text), &draft)))
        return;
    struct msgid parent = msgid_of(article_parent(&draft)), id;
    struct held earlier = {0};
    if (reactions_find(spool, &parent, author, &id) && articles_load(spool, &id, &earlier))
        targets_supersede(spool, &earlier, text);
    articles_release(&earlier);
}

const struct draft_kind kind_reaction = {
    .name = "reaction",
    .label = "reaction",
    .may_recur = true,
    .update = update,
};

const struct composer composer_reaction = {
    .matches = matches,
    .compose = compose,
};
