#include "draft/vet.h"

#include "article/build.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/limits.h"
#include "catalog/group_name.h"
#include "render/access.h"
#include "render/local.h"
#include "rules/fees.h"
#include "rules/rules.h"
#include "spool/overview.h"

bool vet_public_group(const struct composition *c, struct error *error)
{
    struct spool *spool = c->spool;
    struct group *group = c->group;
    struct span name = span_of(c->name);
    if (!name.len)
        return error_set(error, EX_DATAERR, "it names no group; add a Newsgroups line");
    const struct manifest *manifest =
        groups_manifest(spool, group ? group : groups_find(spool, name));
    if (local_named(name))
        return error_set(error, EX_DATAERR, "%s takes no posts", c->name);
    if (group_id_named(name, "inbox") || (manifest && manifest->type == GROUP_INBOX))
        return error_set(error, EX_DATAERR,
                         "%s is an inbox, and private messages cannot be sent from here until you "
                         "run: %s private on",
                         name.data, commands_ctl());
    struct group_id id;
    if (!group && group_name_resolve(spool, name, GROUPS_OFFERED, &id, error) > 1)
        return error_wrap(error, "no one group here is called %s", c->name);
    if (!group || !manifest)
        return error_set(error, EX_DATAERR,
                         "no one group here is called %s; give a Group ID from %s groups",
                         name.data, commands_ctl());
    if (manifest->type == GROUP_CLOSED)
        return error_set(error, EX_DATAERR,
                         "%s is a closed group, and encrypted posts cannot be sent from here until "
                         "you run: %s private on",
                         group->id.text, commands_ctl());
    return true;
}

bool vet_needs_approval(const struct manifest *manifest, const struct key *author,
                        const struct article *draft)
{
    return manifest->type == GROUP_MODERATED && !manifest_lets_post(manifest, author) &&
           article_kind_is_text(draft->kind);
}

static bool check_size(size_t name, const struct article *draft, bool submitted,
                       struct error *error)
{
    size_t size = draft->raw.len + name;
    size_t room = submitted ? BUILD_MAX_SUBMISSION : BUILD_MAX_DRAFT;
    if (submitted)
        size += draft->subject.len + name;
    return size <= room ||
           error_set(error, EX_DATAERR, "it is too large by %zu octets; a post%s has room for %zu",
                     size - room, submitted ? " to moderators" : "", room);
}

static bool check_rules(struct spool *spool, const struct config *config,
                        const struct article *draft, bool submitted, struct error *error)
{
    struct policy policy = policy_of(config);
    policy.keep = "*"; /* the group is in the reader, perhaps by a subscription */
    struct verdict verdict = rules_preview(spool, &policy, draft->date, draft);
    /* A node may have the thread that we lack. */
    if (verdict_ok(verdict) || verdict.lack == LACK_ROOT || (submitted && verdict.lacks_approval))
        return true;
    return error_set(error, EX_DATAERR, "%s",
                     verdict.lack == LACK_MANIFEST ? "the group has expired" : verdict.detail);
}

/* Level 0 is not asked for here: a draft may wait for a first ripening, which takes minutes. */
bool vet_fees(const struct manifest *manifest, int level, struct error *error)
{
    if (manifest->min_ripe > 0 && level < manifest->min_ripe)
        return error_set(error, EX_DATAERR,
                         "the group asks for a key ripened to level %d; run: %s ripen --level %d",
                         manifest->min_ripe, commands_ctl(), manifest->min_ripe);
    int bits = fees_postage(0, manifest->min_pow, level);
    return bits <= LIMIT_POSTAGE_BITS ||
           error_set(error, EX_DATAERR, "the group asks for %d bits of postage; the limit is %d",
                     bits, LIMIT_POSTAGE_BITS);
}

struct vet_search {
    struct spool *spool;
    const struct article *draft;
    size_t rows_left;
    bool found;
};

static bool look_for_twin(void *context, const struct overview *row)
{
    struct vet_search *search = context;
    const struct article *draft = search->draft;
    if (key_equal(&row->author, &draft->author) && span_equal(row->subject, draft->subject)) {
        struct held held;
        search->found = articles_load(search->spool, &row->id, &held) &&
                        span_equal(held.article.references, draft->references) &&
                        span_equal(held.article.blobs, draft->blobs) &&
                        span_equal(held.article.body, draft->body);
        articles_release(&held);
    }
    return !search->found && --search->rows_left && row->arrived > draft->date - HOUR;
}

/* A reader that missed our answer posts again, and the first draft may have gone out by then.  Chat
 * lines repeat by nature. */
static bool check_new(struct spool *spool, const struct group *group, const struct article *draft,
                      struct error *error)
{
    enum { NEWEST_ROWS = 500 }; /* so that a post costs no more in a busy group */
    struct vet_search search = {spool, draft, NEWEST_ROWS, false};
    if (draft->kind == KIND_POST && !draft->supersedes.len)
        overview_walk_back(spool, group, group->high, look_for_twin, &search);
    return !search.found || error_set(error, EX_DATAERR, "you have just posted the very same");
}

bool vet_draft(struct composition *c, struct error *error)
{
    struct article draft;
    struct verdict verdict = article_split(buf_span(&c->draft), &draft);
    if (!verdict_ok(verdict))
        return error_set(error, EX_DATAERR, "%s", verdict.detail);
    draft.author = *c->author;
    draft.date = clock_now();
    draft.dated = true;
    struct group *group = groups_find(c->spool, draft.group);
    const struct manifest *manifest = groups_manifest(c->spool, group);
    if (!manifest)
        return error_set(error, EX_DATAERR, "the group is not held");
    c->to_moderators = vet_needs_approval(manifest, c->author, &draft);
    return check_size(c->from_octets, &draft, c->to_moderators, error) &&
           check_rules(c->spool, c->config, &draft, c->to_moderators, error) &&
           vet_fees(manifest, c->level, error) && check_new(c->spool, group, &draft, error);
}
