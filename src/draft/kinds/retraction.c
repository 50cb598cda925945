/* A follow-up whose own text is "-" and an emoji takes the user's reaction back, by a cancel of it.
 * The reaction may still be in the outbox, so the draft names only the post that it is under. */
#include "draft/kinds.h"

#include "article/emoji.h"
#include "draft/targets.h"
#include "outbox/outbox.h"
#include "rules/edits.h"
#include "rules/reactions.h"

/* Finds the author's reaction to any version of a post. */
static bool find_reaction(struct spool *spool, const struct group *group, struct span post,
                          const struct key *author, struct msgid *reaction)
{
    struct msgid id = msgid_of(post);
    struct entry current;
    if (!group || lineage_resolve(spool, group->index, &id, &current) != STANDING_HELD)
        return false;
    struct msgid_list versions = {0};
    msgid_list_add(&versions, current.id);
    edits_add_earlier(spool, &current, &versions);
    bool found = false;
    for (size_t i = 0; !found && i < versions.count; i++)
        found = reactions_find(spool, &versions.items[i], author, reaction);
    free(versions.items);
    return found;
}

/* Whether a waiting draft is, or if it is sealed may be, a reaction to the post. */
static bool may_be_queued(const char *state_dir, const struct article *draft, bool *found,
                          struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *found = false;
    for (size_t i = 0; listed && !*found && i < list.count; i++) {
        struct queued queued = {0};
        struct error damage;
        if (list.items[i].place != OUTBOX_REFUSED &&
            outbox_load(state_dir, &list.items[i], &queued, &damage) == FILE_READ)
            *found = span_equal(queued_header(&queued, "Newsgroups"), draft->group) &&
                     (queued.sealed.len ||
                      (kinds_of(&queued) == &kind_reaction &&
                       span_equal(queued_header(&queued, "References"), draft->references)));
        queued_free(&queued);
    }
    outbox_list_free(&list);
    return listed;
}

static bool matches(struct composition *c)
{
    struct span emoji = compose_own_emoji(c, "-");
    struct msgid given;
    return emoji.len && (manifest_takes_reaction(c->manifest, emoji) ||
                         find_reaction(c->spool, c->group, c->related.held.article.message_id,
                                       c->author, &given));
}

static bool compose(struct composition *c, struct error *error)
{
    (void)error;
    /* A cancel is sent in the clear in a closed group too, and the draft has no private word. */
    c->kind = &kind_retraction;
    compose_add_head(c, SPAN("Taking back a reaction"), false, SPAN("reaction"));
    buf_add_text(&c->draft, "\r\n\r\n");
    return true;
}

static bool check(struct composition *c, struct error *error)
{
    const struct article draft = article_ours(buf_span(&c->draft));
    struct span emoji = compose_own_emoji(c, "-");
    struct msgid id;
    struct view given = {0};
    bool queued;
    if (c->manifest->council)
        return error_set(error, EX_DATAERR, "nothing can be taken back in a council's group");
    if (!may_be_queued(c->config->state_dir, &draft, &queued, error))
        return false;
    bool fits = queued;
    if (!queued && find_reaction(c->spool, c->group, article_parent(&draft), c->author, &id)) {
        /* That of a closed group may not be open to us. */
        struct span held =
            targets_load(c->viewer, c->spool, c->group, span_of(msgid_format(&id).text), &given)
                ? article_header(&given.held.article, "Reaction")
                : SPAN("");
        fits = !held.len || emoji_equal(held, emoji);
    }
    view_release(&given);
    return fits || error_set(error, EX_DATAERR, "you have no reaction %.*s there to take back",
                             SPAN_ARG(emoji));
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    const struct article draft = article_ours(buf_span(&sending->text));
    struct msgid reaction;
    bool queued;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    bool found = find_reaction(spool, groups_find(spool, draft.group), article_parent(&draft),
                               &sending->author->public, &reaction);
    if (!spool_close(spool, error) ||
        (!found && !may_be_queued(sending->config->state_dir, &draft, &queued, error)))
        return SEND_STOP;
    if (!found)
        return queued ? SEND_WAITING(error, "the reaction that it takes back has not gone out")
                      : SEND_REFUSED(error, "the reaction that it takes back is gone");
    char *cancel = mem_printf("Newsgroups: %.*s\r\nControl: cancel %s\r\n\r\n\r\n",
                              SPAN_ARG(draft.group), msgid_format(&reaction).text);
    enum send_result result = sending_sign(sending, span_of(cancel), raw, error);
    free(cancel);
    return result;
}

const struct draft_kind kind_retraction = {
    .name = "retraction",
    .label = "taking back of a reaction",
    .may_recur = true,
    .make = make,
};

const struct composer composer_retraction = {
    .matches = matches,
    .compose = compose,
    .check = check,
};
