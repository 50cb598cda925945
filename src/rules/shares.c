#include "rules/shares.h"

#include "base/text.h"
#include "spool/indexes.h"
#include "spool/relations.h"

enum { MAX_GROUPS = 3 };

static bool is_in_own_feed(const struct article *article)
{
    return group_id_named(article->group, "feed") &&
           group_id_belongs_to(article->group, &article->author);
}

/* The specification writes the ID with its brackets there, and the reference without. */
static bool body_is_address(const struct article *share)
{
    struct span body = text_trim(share->body), group = share->share_group, id = share->share_of;
    if (!span_eat(&body, "unseenet:") || !span_equal(span_head(body, group.len), group))
        return false;
    body = span_skip(body, group.len);
    return span_eat(&body, "?m=") &&
           (span_equal(body, id) || span_equal(body, span_make(id.data + 1, id.len - 2)));
}

static struct verdict check_form(const struct article *share)
{
    struct span id = share->share_of;
    if (!id.data || id.len <= 2 || !span_starts(id, "<") || !span_ends(id, ">") ||
        span_has(id, ' ') || !group_id_valid(share->share_group))
        return verdict_refuse(REASON_SYNTAX, "a share must name one post and its group");
    if (share->references.len)
        return verdict_refuse(REASON_SYNTAX, "a share must start a thread");
    if (share->kind != KIND_SHARE)
        return verdict_require(text_trim(share->body).len > 0, REASON_SYNTAX,
                               "a share with a comment must have a text");
    return verdict_require(!share->subject.len && !share->blobs.data &&
                               !article_header(share, "Link-Card").data && body_is_address(share),
                           REASON_SYNTAX, "a plain share is its target's address, and no more");
}

static struct verdict check_welcome(const struct trial *trial)
{
    const struct manifest *manifest = trial->manifest;
    if (is_in_own_feed(trial->article))
        return VERDICT_OK;
    if (!manifest->takes_shares)
        return verdict_refuse(REASON_PERMISSION, "the group takes no shares");
    bool discusses = !manifest->view.data || span_is(manifest->view, "threads");
    return verdict_require(!discusses || trial->article->kind != KIND_SHARE, REASON_PERMISSION,
                           "a share into a discussion group needs a comment");
}

struct verdict shares_check_target(struct spool *spool, const struct article *target)
{
    if (!article_kind_is_readable(target->kind))
        return verdict_refuse(REASON_PERMISSION, "only a post that anyone can read may be shared");
    const struct manifest *source = groups_manifest(spool, groups_find(spool, target->group));
    return verdict_require(!span_is_nocase(article_header(target, "Sharing"), "no") &&
                               (!source || source->gives_shares),
                           REASON_PERMISSION, "its target's author or group asks not to be shared");
}

/* Nodes let a share of a plain share through, although the specification does not. */
static struct verdict check_held_target(const struct trial *trial, const struct article *target)
{
    if (!span_equal(target->group, trial->article->share_group))
        return verdict_refuse(REASON_PERMISSION, "what it shares is not in its Share-Group");
    return shares_check_target(trial->spool, target);
}

static struct verdict check_target(const struct trial *trial)
{
    struct msgid id = msgid_of(trial->article->share_of);
    struct held target;
    struct verdict verdict = articles_load(trial->spool, &id, &target)
                                 ? check_held_target(trial, &target.article)
                                 : VERDICT_OK;
    articles_release(&target);
    return verdict;
}

static struct msgid sharer(const struct article *share)
{
    struct msgid target = msgid_of(share->share_of);
    return relations_subject(&target, span_make(&share->author, KEY_SIZE));
}

static struct verdict check_spread(const struct trial *trial)
{
    struct msgid subject = sharer(trial->article);
    size_t count = 1;
    for (uint32_t group = 0;
         count <= MAX_GROUPS && (group = indexes_next_shared_into(trial->spool, &subject, group));)
        count += group != trial->group->index;
    return verdict_require(count <= MAX_GROUPS || is_in_own_feed(trial->article), REASON_PERMISSION,
                           "its author has shared that post into three groups already");
}

struct verdict shares_check(const struct trial *trial)
{
    if (!trial->article->share_of.data && trial->article->kind != KIND_SHARE)
        return VERDICT_OK;
    struct verdict verdict = check_form(trial->article);
    if (verdict_ok(verdict))
        verdict = check_welcome(trial);
    if (verdict_ok(verdict))
        verdict = check_target(trial);
    return verdict_ok(verdict) ? check_spread(trial) : verdict;
}

void shares_apply(struct trial *trial)
{
    if (!trial->article->share_of.data || is_in_own_feed(trial->article))
        return;
    struct msgid subject = sharer(trial->article);
    indexes_add_share(trial->spool, &subject, &trial->entry);
}

bool shares_agree(const struct article *a, const struct article *b)
{
    return span_equal(a->share_of, b->share_of) &&
           (!a->share_of.len || span_equal(a->share_group, b->share_group));
}
