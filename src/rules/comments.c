#include "rules/comments.h"

#include "base/clock.h"
#include "rules/edits.h"

bool comments_have_closed(const struct trial *trial, const struct entry *root)
{
    int64_t days = trial->manifest->comment_days;
    return days != MANIFEST_FOREVER &&
           trial->article->date > edits_first_date(trial->spool, root) + days * DAY;
}

static bool starts_thread(const struct trial *trial, const struct entry *root)
{
    struct held held;
    bool starts = articles_load(trial->spool, &root->id, &held) && !held.article.references.len;
    articles_release(&held);
    return starts && root->group == trial->group->index && !article_kind_is_control(root->kind);
}

struct verdict comments_check(const struct trial *trial)
{
    if (!trial->article->references.len)
        return verdict_refuse(REASON_PERMISSION,
                              "only the channel's posters start threads; others may follow up");
    struct msgid id = msgid_of(article_root(trial->article));
    struct entry root;
    enum standing standing = edits_resolve(trial->spool, trial->group->index, &id, &root);
    if (standing == STANDING_UNKNOWN)
        return verdict_defer(LACK_ROOT);
    if (standing == STANDING_GONE)
        return verdict_refuse(REASON_PERMISSION, "the post that it comments on is gone");
    if (!starts_thread(trial, &root))
        return verdict_refuse(REASON_PERMISSION, "it is no comment on a thread of this channel");
    return verdict_require(!comments_have_closed(trial, &root), REASON_PERMISSION,
                           "comments on that thread have closed");
}
