#include "rules/comments.h"

#include "base/clock.h"
#include "base/pack.h"
#include "rules/edits.h"
#include "rules/markers.h"
#include "spool/decisions.h"

static bool is_late(const struct trial *trial, const struct entry *root, int64_t days)
{
    return days != MANIFEST_FOREVER &&
           (!days || trial->article->date > edits_first_date(trial->spool, root) + days * DAY);
}

bool comments_have_closed(const struct trial *trial, const struct entry *root)
{
    return is_late(trial, root, trial->manifest->comment_days);
}

/* The least Comment-Days of a held root and its earlier versions. */
static int64_t own_days(struct spool *spool, const struct msgid *root)
{
    struct relations deadline = relations_to(spool, RELATION_DEADLINE, root);
    int64_t days = MANIFEST_FOREVER;
    if (deadline.count) {
        struct span value = buf_span(&deadline.items[0].value);
        days = (int64_t)unpack_number(&value, 4);
    }
    relations_free(&deadline);
    return days;
}

static int64_t inherited_days(const struct trial *trial)
{
    int64_t least = MANIFEST_FOREVER;
    for (size_t i = 0; i < trial->versions.count; i++) {
        int64_t days = own_days(trial->spool, &trial->versions.ids[i]);
        least = days < least ? days : least;
    }
    return least;
}

/* Absent where it is to be ignored. */
static struct span stated_days(const struct trial *trial)
{
    const struct manifest *manifest = trial->manifest;
    bool ignored = trial->article->references.len || manifest->type == GROUP_INBOX ||
                   (manifest->type == GROUP_CHANNEL && !manifest->takes_comments);
    return ignored ? span_make(NULL, 0) : trial->article->comment_days;
}

static int64_t number_of(struct span days)
{
    uint64_t number = MANIFEST_FOREVER;
    span_to_number(days, MANIFEST_FOREVER, &number);
    return (int64_t)number;
}

static struct verdict check_stated_days(const struct trial *trial, struct span days)
{
    if (!days.len || !span_only(days, "0123456789"))
        return verdict_refuse(REASON_SYNTAX, "its Comment-Days is not a whole number");
    if (number_of(days) > trial->manifest->comment_days)
        return verdict_refuse(REASON_PERMISSION, "its Comment-Days is more than the group allows");
    return verdict_require(number_of(days) <= inherited_days(trial), REASON_PERMISSION,
                           "an edit may not lengthen Comment-Days");
}

void comments_apply(struct trial *trial)
{
    int64_t stated = number_of(stated_days(trial)), inherited = inherited_days(trial);
    int64_t days = stated < inherited ? stated : inherited;
    if (days == MANIFEST_FOREVER)
        return;
    struct buf value = {0};
    pack_number(&value, (uint64_t)days, 4);
    relations_add(trial->spool, RELATION_DEADLINE, &trial->entry.id, &trial->entry,
                  buf_span(&value));
    buf_free(&value);
}

static struct verdict check_open(const struct trial *trial, const struct entry *root)
{
    if (comments_have_closed(trial, root) ||
        is_late(trial, root, own_days(trial->spool, &root->id)))
        return verdict_refuse(REASON_PERMISSION, "comments on that thread have closed");
    return verdict_require(!decisions_closed_by(trial->spool, root, trial->article->date),
                           REASON_PERMISSION, "its author or a moderator has closed that thread");
}

static bool starts_thread(const struct trial *trial, const struct entry *root)
{
    struct held held;
    bool starts = articles_load(trial->spool, &root->id, &held) && !held.article.references.len;
    articles_release(&held);
    return starts && root->group == trial->group->index && !article_kind_is_control(root->kind);
}

static struct verdict find_root(const struct trial *trial, struct span name, struct entry *root)
{
    struct msgid id = msgid_of(name);
    enum standing standing = lineage_resolve(trial->spool, trial->group->index, &id, root);
    if (standing == STANDING_UNKNOWN)
        return verdict_defer(LACK_ROOT);
    if (standing == STANDING_GONE)
        return verdict_refuse(REASON_PERMISSION, "the post that it comments on is gone");
    return verdict_require(starts_thread(trial, root), REASON_PERMISSION,
                           "what it comments on starts no thread in this group");
}

struct verdict comments_check(const struct trial *trial)
{
    if (!trial->article->references.len)
        return verdict_refuse(REASON_PERMISSION,
                              "only the channel's posters start threads; others may follow up");
    struct entry root;
    struct verdict verdict = find_root(trial, article_root(trial->article), &root);
    return verdict_ok(verdict) ? check_open(trial, &root) : verdict;
}

struct verdict comments_check_thread(struct trial *trial)
{
    const struct article *article = trial->article;
    enum group_type type = trial->manifest->type;
    if (stated_days(trial).data)
        return check_stated_days(trial, stated_days(trial));
    if (!article->references.len || article->kind == KIND_REACTION || type == GROUP_CHANNEL ||
        type == GROUP_INBOX)
        return VERDICT_OK;
    struct msgid id = msgid_of(article_root(article));
    struct entry root;
    if (lineage_resolve(trial->spool, trial->group->index, &id, &root) != STANDING_HELD)
        return VERDICT_OK;
    /* In this order, since few threads are closed and reading the root costs the most. */
    struct verdict verdict = check_open(trial, &root);
    return verdict_ok(verdict) || starts_thread(trial, &root) ? verdict : VERDICT_OK;
}

static struct verdict check_marked_root(const struct trial *trial)
{
    const struct key *author = &trial->article->author;
    struct entry root;
    struct verdict verdict = find_root(trial, trial->article->argument, &root);
    if (!verdict_ok(verdict))
        return verdict;
    return verdict_require(
        key_equal(author, &root.author) || manifest_moderated_by(trial->manifest, author),
        REASON_PERMISSION, "only its author, the owner or a moderator may close or open a thread");
}

struct verdict comments_check_marker(struct trial *trial)
{
    if (trial->manifest->type == GROUP_INBOX)
        return verdict_refuse(REASON_PERMISSION, "an inbox has no threads to close");
    if (trial->article->encrypted.data)
        return verdict_refuse(REASON_SYNTAX, "what closes or opens a thread is never encrypted");
    struct verdict verdict = markers_check_argument(trial);
    if (verdict_ok(verdict))
        verdict = markers_check_note(trial);
    if (verdict_ok(verdict))
        verdict = check_marked_root(trial);
    return verdict_ok(verdict) ? markers_check_replaced(trial) : verdict;
}

void comments_apply_marker(struct trial *trial)
{
    markers_apply(trial, RELATION_CLOSING);
}
