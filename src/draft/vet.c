#include "draft/vet.h"

#include "article/build.h"
#include "base/clock.h"
#include "base/limits.h"
#include "outbox/notices.h"
#include "render/access.h"
#include "rules/fees.h"
#include "rules/posting.h"
#include "rules/rules.h"
#include "spool/overview.h"

#include <ctype.h>

static bool only_name(struct span newsgroups, struct span *name, struct error *error)
{
    *name = SPAN("");
    for (struct span field, word; span_next_field(&newsgroups, ',', &field);)
        while (span_next_word(&field, &word)) {
            if (name->len && !span_equal(*name, word))
                return error_set(error, EX_DATAERR, "cross-posts are not possible; name one group");
            *name = word;
        }
    return name->len || error_set(error, EX_DATAERR, "it names no group; add a Newsgroups line");
}

static bool check_open(struct spool *spool, struct group *group, struct span name,
                       struct error *error)
{
    const struct manifest *manifest =
        groups_manifest(spool, group ? group : groups_find(spool, name));
    if (span_is(name, NOTICES_GROUP))
        return error_set(error, EX_DATAERR, NOTICES_GROUP " takes no posts");
    if (group_id_named(name, "inbox") || (manifest && manifest->type == GROUP_INBOX))
        return error_set(error, EX_DATAERR,
                         "%s is an inbox, and private messages cannot be sent from here",
                         name.data);
    if (!group || !manifest)
        return error_set(error, EX_DATAERR,
                         "no one group here is called %s; give a Group ID from unseen-ctl groups",
                         name.data);
    if (manifest->type == GROUP_CLOSED)
        return error_set(error, EX_DATAERR,
                         "%s is a closed group, and encrypted posts cannot be sent from here",
                         group->id.text);
    return true;
}

struct group *vet_group(struct spool *spool, struct span newsgroups, struct error *error)
{
    struct span typed;
    if (!only_name(newsgroups, &typed, error))
        return NULL;
    char name[GROUP_ID_MAX + 2] = "";
    for (size_t i = 0; i < typed.len && i < sizeof name - 1; i++)
        name[i] = (char)tolower((unsigned char)typed.data[i]);
    struct group *group = access_find(spool, span_of(name));
    return check_open(spool, group, span_of(name), error) ? group : NULL;
}

bool vet_needs_approval(const struct manifest *manifest, const struct key *author,
                        const struct article *draft)
{
    return manifest->type == GROUP_MODERATED && !manifest_lets_post(manifest, author) &&
           (draft->kind == KIND_POST || draft->kind == KIND_CHAT);
}

static bool check_size(const struct config *config, const struct article *draft, bool submitted,
                       struct error *error)
{
    size_t name = span_of(config->name).len, size = draft->raw.len + name;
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
    struct verdict verdict = rules_preview(spool, &policy, draft->date, draft);
    /* A node may have the thread that we lack. */
    if (verdict_ok(verdict) || verdict.lack == LACK_ROOT ||
        (submitted && posting_lacks_approval(verdict)))
        return true;
    return error_set(error, EX_DATAERR, "%s",
                     verdict.lack == LACK_MANIFEST ? "the group has expired" : verdict.detail);
}

/* Level 0 is not asked for here: a draft may wait for a first ripening, which takes minutes. */
static bool check_fees(const struct manifest *manifest, int level, struct error *error)
{
    if (manifest->min_ripe > 0 && level < manifest->min_ripe)
        return error_set(error, EX_DATAERR,
                         "the group asks for a key ripened to level %d; run: unseen-ctl ripen "
                         "--level %d",
                         manifest->min_ripe, manifest->min_ripe);
    int bits = fees_postage(0, manifest->min_pow, level);
    return bits <= LIMIT_POSTAGE_BITS ||
           error_set(error, EX_DATAERR, "the group asks for %d bits of postage; the limit is %d",
                     bits, LIMIT_POSTAGE_BITS);
}

struct search {
    struct spool *spool;
    const struct article *draft;
    bool found;
};

static bool look_for_twin(void *context, const struct overview *row)
{
    struct search *search = context;
    const struct article *draft = search->draft;
    if (key_equal(&row->author, &draft->author) && span_equal(row->subject, draft->subject)) {
        struct held held;
        search->found = articles_load(search->spool, &row->id, &held) &&
                        span_equal(held.article.references, draft->references) &&
                        span_equal(held.article.body, draft->body);
        articles_release(&held);
    }
    return !search->found && row->arrived > draft->date - HOUR;
}

/* A reader that missed our answer posts again, and the first draft may have gone out by then.  Chat
 * lines repeat by nature. */
static bool check_new(struct spool *spool, const struct group *group, const struct article *draft,
                      struct error *error)
{
    struct search search = {spool, draft, false};
    if (draft->kind == KIND_POST && !draft->supersedes.len)
        overview_walk_back(spool, group, group->high, look_for_twin, &search);
    return !search.found || error_set(error, EX_DATAERR, "you have just posted the very same");
}

bool vet_draft(struct spool *spool, const struct config *config, const struct key *author,
               int level, struct span raw, struct error *error)
{
    struct article draft;
    article_split(raw, &draft);
    draft.author = *author;
    draft.date = clock_now();
    draft.dated = true;
    struct group *group = groups_find(spool, draft.group);
    const struct manifest *manifest = groups_manifest(spool, group);
    if (!manifest)
        return error_set(error, EX_DATAERR, "the group is not held");
    bool submitted = vet_needs_approval(manifest, author, &draft);
    return check_size(config, &draft, submitted, error) &&
           check_rules(spool, config, &draft, submitted, error) &&
           check_fees(manifest, level, error) && check_new(spool, group, &draft, error);
}
