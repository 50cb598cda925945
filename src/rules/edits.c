#include "rules/edits.h"

#include "base/pack.h"
#include "base/text.h"
#include "rules/shares.h"
#include "spool/relations.h"

/* The value of an edit's relation. */
struct edit_facts {
    enum article_kind kind;
    int64_t first_date;
};

static struct edit_facts facts_of(const struct relation *relation)
{
    struct span value = buf_span(&relation->value);
    struct edit_facts facts = {.kind = (enum article_kind)unpack_number(&value, 1)};
    facts.first_date = unpack_time(&value);
    return facts;
}

static bool same_kind(enum article_kind a, enum article_kind b)
{
    return a == b || a == KIND_ENCRYPTED || b == KIND_ENCRYPTED;
}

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
    return verdict_require(same_kind(old->entry.kind, edit->kind) &&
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
    struct relations edits = relations_to(trial->spool, RELATION_EDIT, &trial->article->id);
    for (size_t i = 0; i < edits.count; i++) {
        const struct relation *edit = &edits.items[i];
        if (edit->group == trial->group->index &&
            key_equal(&edit->author, &trial->article->author) &&
            same_kind(facts_of(edit).kind, trial->article->kind))
            trial->withdrawn = FATE_REPLACED;
    }
    relations_free(&edits);
    return verdict_require(trial->withdrawn == FATE_HELD, REASON_PERMISSION,
                           "it was replaced by an edit before it came");
}

void edits_withdraw(struct trial *trial, const struct msgid *id, enum fate fate)
{
    struct relations earlier = relations_from(trial->spool, RELATION_EDIT, id);
    articles_remove(trial->spool, trial->group, id, fate, policy_memory(trial->policy, trial->now));
    for (size_t i = 0; i < earlier.count; i++) {
        earlier.items[i].owner = trial->entry.id;
        relations_put(trial->spool, &earlier.items[i]);
    }
    relations_free(&earlier);
}

static void replace(struct trial *trial, const struct msgid *id)
{
    struct entry old;
    int64_t first_date = trial->entry.date;
    if (articles_find(trial->spool, id, &old)) {
        if (old.group != trial->entry.group || !key_equal(&old.author, &trial->entry.author))
            return;
        if (old.fate == FATE_HELD)
            edits_withdraw(trial, id, FATE_REPLACED);
        first_date = old.date;
    }
    struct buf value = {0};
    pack_number(&value, trial->entry.kind, 1);
    pack_time(&value, first_date);
    relations_add(trial->spool, RELATION_EDIT, id, &trial->entry, buf_span(&value));
    buf_free(&value);
}

void edits_apply(struct trial *trial)
{
    for (size_t i = 0; i < trial->versions.count; i++)
        replace(trial, &trial->versions.ids[i]);
}

enum standing edits_resolve(struct spool *spool, uint32_t group, const struct msgid *id,
                            struct entry *current)
{
    bool seen = articles_find(spool, id, current);
    if (seen && current->fate == FATE_HELD)
        return STANDING_HELD;
    enum standing standing = seen ? STANDING_GONE : STANDING_UNKNOWN;
    /* Of a post that we never saw, the first to edit it is taken for its author: a node refuses
     * anyone else's edit for as long as it holds the post. */
    struct key author = seen ? current->author : (struct key){{0}};
    bool author_known = seen;
    struct relations edits = relations_to(spool, RELATION_EDIT, id);
    for (size_t i = 0; i < edits.count; i++) {
        const struct relation *edit = &edits.items[i];
        struct entry owner;
        if ((group && edit->group != group) || (author_known && !key_equal(&edit->author, &author)))
            continue;
        author = edit->author;
        author_known = true;
        if (articles_find(spool, &edit->owner, &owner) && !article_kind_is_control(owner.kind)) {
            *current = owner;
            standing = STANDING_HELD;
        }
    }
    relations_free(&edits);
    return standing;
}

int64_t edits_first_date(struct spool *spool, const struct entry *current)
{
    int64_t first = current->date;
    struct relations earlier = relations_from(spool, RELATION_EDIT, &current->id);
    for (size_t i = 0; i < earlier.count; i++)
        if (facts_of(&earlier.items[i]).first_date < first)
            first = facts_of(&earlier.items[i]).first_date;
    relations_free(&earlier);
    return first;
}

static int newest_first(const void *a, const void *b)
{
    int64_t first = facts_of(a).first_date, second = facts_of(b).first_date;
    return (first < second) - (first > second);
}

void edits_add_earlier(struct spool *spool, const struct entry *current, struct msgid_list *ids)
{
    struct relations earlier = relations_from(spool, RELATION_EDIT, &current->id);
    if (earlier.count > 1)
        qsort(earlier.items, earlier.count, sizeof *earlier.items, newest_first);
    for (size_t i = 0; i < earlier.count; i++) {
        const struct msgid *id = &earlier.items[i].subject;
        struct entry resolved;
        if (edits_resolve(spool, current->group, id, &resolved) == STANDING_HELD &&
            msgid_equal(&resolved.id, &current->id))
            msgid_list_add(ids, *id);
    }
    relations_free(&earlier);
}
