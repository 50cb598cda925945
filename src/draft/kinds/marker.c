/* Pins a post or closes a thread, or undoes that.  Dates are rounded, so a marker must name the one
 * that decides so far, which is looked up again when it is sent. */
#include "draft/managing.h"

#include "article/build.h"
#include "draft/vet.h"
#include "rules/pins.h"
#include "rules/rulebook.h"
#include "spool/decisions.h"
#include "spool/lineage.h"

static bool is_about_pin(const struct article *draft)
{
    return span_is(draft->verb, "pin") || span_is(draft->verb, "unpin");
}

/* Finds the markers that the draft replaces, and says how many there are. */
static size_t find_deciding(struct spool *spool, const struct key *author,
                            const struct article *draft, struct marker found[2])
{
    struct group *group = groups_find(spool, draft->group);
    const struct manifest *manifest = groups_manifest(spool, group);
    struct msgid target = msgid_of(draft->argument), pin;
    struct entry post;
    if (!manifest || lineage_resolve(spool, group->index, &target, &post) != STANDING_HELD)
        return 0;
    if (!is_about_pin(draft)) {
        size_t count = key_equal(author, &post.author) &&
                       decisions_find_closing(spool, &post, false, &found[0]);
        return count + (manifest_moderated_by(manifest, author) &&
                        decisions_find_closing(spool, &post, true, &found[count]));
    }
    /* The pin in force may name another version of the post. */
    struct held held = {0};
    if (pins_find(spool, group, &post.id, &pin) && articles_load(spool, &pin, &held))
        target = msgid_of(held.article.argument);
    articles_release(&held);
    return decisions_find_pin_marker(spool, group, &target, found);
}

static void update(struct spool *spool, const struct key *author, struct buf *text)
{
    struct article draft = article_ours(buf_span(text));
    struct marker deciding[2];
    size_t count = find_deciding(spool, author, &draft, deciding);
    if (!count)
        return;
    /* It may replace only markers that name their target as it does. */
    struct buf replaced = {0};
    buf_add_text(&replaced, msgid_format(&deciding[0].id).text);
    if (count > 1 && !msgid_equal(&deciding[0].id, &deciding[1].id) &&
        msgid_equal(&deciding[0].target, &deciding[1].target))
        buf_printf(&replaced, " %s", msgid_format(&deciding[1].id).text);
    char *control =
        mem_printf("%.*s %s", SPAN_ARG(draft.verb), msgid_format(&deciding[0].target).text);
    build_set_header(text, "Control", span_of(control));
    build_set_header(text, "Supersedes", buf_span(&replaced));
    buf_free(&replaced);
    free(control);
}

struct standing_search {
    const struct article *draft;
    bool is_set;
};

static void follow_waiting(void *context, const struct queued *queued)
{
    struct standing_search *search = context;
    struct article waiting = article_ours(buf_span(&queued->text));
    if (span_equal(waiting.argument, search->draft->argument) &&
        is_about_pin(&waiting) == is_about_pin(search->draft))
        search->is_set = rulebook_find(&waiting)->sets;
}

static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    if (!managing_check_rules(c, draft.raw, error) ||
        !vet_fees(groups_manifest(c->spool, groups_find(c->spool, draft.group)), c->level, error))
        return false;
    if (rulebook_find(&draft)->sets)
        return true;
    struct marker deciding[2];
    struct standing_search search = {&draft, false};
    for (size_t i = find_deciding(c->spool, c->author, &draft, deciding); i--;)
        search.is_set |= deciding[i].sets;
    if (!managing_walk_waiting(c->config->state_dir, c->kind, draft.group, follow_waiting, &search,
                               error))
        return false;
    return search.is_set ||
           error_set(error, EX_DATAERR,
                     is_about_pin(&draft) ? "that post is not pinned"
                                          : "that thread is not closed, or is not yours to reopen");
}

static enum send_result reconsider(struct sending *sending, struct span answer, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    if (!is_about_pin(&draft) && span_starts(answer, "syntax"))
        error_wrap(error, "closing or reopening a thread needs a node later than 0.5.0");
    return SEND_REFUSE;
}

const struct draft_kind kind_marker = {
    .name = "marker",
    .label = "marker",
    .may_recur = true,
    .holds_up = true,
    .update = update,
    .reconsider = reconsider,
};

const struct composer composer_marker = {
    .check = check,
};
