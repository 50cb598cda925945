#include "rules/edits.h"

#include "base/text.h"
#include "rules/shares.h"
#include "spool/decisions.h"

static bool same_words(struct span a, struct span b)
{
    for (struct span ours, theirs;;) {
        bool more = text_next_word(&a, &ours);
        text_next_word(&b, &theirs);
        if (!more || !span_equal(ours, theirs))
            return span_equal(ours, theirs);
    }
}

static struct verdict check_version(const struct trial *trial, const struct held *old)
{
    const struct article *edit = trial->article;
    if (old->entry.group != trial->group->index || !key_equal(&old->entry.author, &edit->author))
        return verdict_refuse(REASON_PERMISSION, "only its author may edit a post, in its group");
    if (article_kind_is_control(old->entry.kind))
        return verdict_refuse(REASON_PERMISSION, "control articles cannot be edited");
    if (!shares_agree(&old->article, edit))
        return verdict_refuse(REASON_PERMISSION, "an edit may not change what a post shares");
    return verdict_require(article_kind_may_equal(old->entry.kind, edit->kind) &&
                               same_words(old->article.references, edit->references),
                           REASON_PERMISSION, "an edit must keep the post's kind and thread");
}

struct verdict edits_check(struct trial *trial)
{
    struct verdict verdict = article_check_versions(trial->article);
    trial->versions = article_versions(trial->article);
    if (trial->versions.count && trial->manifest->type == GROUP_INBOX)
        return verdict_refuse(REASON_PERMISSION, "private messages cannot be edited");
    for (size_t i = 0; i < trial->versions.count && verdict_ok(verdict); i++) {
        struct held old;
        if (articles_load(trial->spool, &trial->versions.ids[i], &old))
            verdict = check_version(trial, &old);
        articles_release(&old);
    }
    return verdict;
}

struct verdict edits_check_replaced(struct trial *trial)
{
    const struct article *post = trial->article;
    struct entry version = {
        .id = post->id, .kind = post->kind, .author = post->author, .group = trial->group->index};
    if (!lineage_has_replaced(trial->spool, &version))
        return VERDICT_OK;
    trial->withdrawn = FATE_REPLACED;
    return verdict_refuse(REASON_PERMISSION, "it was replaced by an edit before it came");
}

/* Removes a held post, and returns its lineage. */
static struct lineage take_out(struct trial *trial, const struct entry *post, enum fate fate)
{
    struct lineage lineage = lineage_detach(trial->spool, post);
    articles_remove(trial->spool, trial->group, &post->id, fate,
                    policy_memory_of(trial->policy, post->date, trial->now));
    return lineage;
}

void edits_withdraw(struct trial *trial, const struct entry *post, enum fate fate)
{
    struct lineage earlier = take_out(trial, post, fate);
    if (fate == FATE_CANCELLED)
        lineage_end(trial->spool, &earlier);
    struct lineage own = lineage_detach(trial->spool, &trial->entry);
    lineage_merge(trial->spool, &own, earlier);
    lineage_attach(trial->spool, &own, &trial->entry);
}

/* A version that the edit on trial names, and may replace. */
struct replaced {
    struct entry entry; /* of one that we never saw, only the ID and the edit's date */
    bool seen;
    struct msgid first; /* of the post that it has been a version of until now */
};

static bool look_up(const struct trial *trial, const struct msgid *id, struct replaced *old)
{
    const struct entry *edit = &trial->entry;
    struct lineage lineage;
    old->first = *id;
    old->seen = articles_find(trial->spool, id, &old->entry);
    if (!old->seen)
        old->entry = (struct entry){.id = *id, .fate = FATE_REPLACED, .date = edit->date};
    else if (old->entry.group != edit->group || !key_equal(&old->entry.author, &edit->author))
        return false;
    if (old->entry.fate == FATE_HELD)
        old->first = lineage_of(trial->spool, &old->entry).first;
    else if (lineage_containing(trial->spool, id, edit->group, &edit->author, &lineage))
        old->first = lineage.first;
    return true;
}

/* Supersedes has the oldest last.  One that we have seen is surely a version of the post. */
static const struct replaced *oldest_of(const struct replaced *olds, size_t count)
{
    for (size_t i = count; i--;)
        if (olds[i].seen)
            return &olds[i];
    return &olds[count - 1];
}

void edits_apply(struct trial *trial)
{
    struct replaced olds[ARTICLE_MAX_VERSIONS];
    size_t count = 0;
    for (size_t i = 0; i < trial->versions.count; i++)
        count += look_up(trial, &trial->versions.ids[i], &olds[count]);
    if (!count)
        return;
    struct lineage lineage = {.first = oldest_of(olds, count)->first,
                              .first_date = trial->entry.date};
    for (size_t i = 0; i < count; i++)
        if (olds[i].entry.fate == FATE_HELD)
            lineage_merge(trial->spool, &lineage, take_out(trial, &olds[i].entry, FATE_REPLACED));
    for (size_t i = 0; i < count; i++) {
        lineage_add(trial->spool, &lineage, &olds[i].entry.id, olds[i].entry.date, &trial->entry);
        decisions_carry(trial->spool, &trial->entry, &olds[i].first, &lineage.first);
    }
    lineage_attach(trial->spool, &lineage, &trial->entry);
}

struct msgid edits_first(struct spool *spool, const struct entry *current)
{
    struct lineage lineage = lineage_of(spool, current);
    struct entry resolved;
    /* An edit may name a post that has not come, and that turns out to be someone else's. */
    bool is_own =
        lineage.size &&
        lineage_resolve(spool, current->group, &lineage.first, &resolved) == STANDING_HELD &&
        !msgid_equal(&resolved.id, &lineage.first) && key_equal(&resolved.author, &current->author);
    return is_own ? lineage.first : current->id;
}

int64_t edits_first_date(struct spool *spool, const struct entry *current)
{
    return lineage_of(spool, current).first_date;
}

void edits_add_earlier(struct spool *spool, const struct entry *current, struct msgid_list *ids)
{
    struct lineage lineage = lineage_of(spool, current);
    struct msgid_list earlier = {0};
    lineage_list(spool, &lineage, &earlier);
    for (size_t i = 0; i < earlier.count; i++) {
        struct entry resolved;
        if (lineage_resolve(spool, current->group, &earlier.items[i], &resolved) == STANDING_HELD &&
            msgid_equal(&resolved.id, &current->id))
            msgid_list_add(ids, earlier.items[i]);
    }
    free(earlier.items);
}
