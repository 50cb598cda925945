#include "spool/upgrade.h"

#include "base/pack.h"
#include "spool/decisions.h"
#include "spool/indexes.h"
#include "spool/lineage.h"
#include "spool/session.h"

/* The article that made the relation, as far as that tells. */
static struct entry maker_of(const struct relation *relation)
{
    return (struct entry){.id = relation->owner,
                          .author = relation->author,
                          .date = relation->date,
                          .group = relation->group,
                          .sequence = relation->sequence};
}

/* Where a version stands in Supersedes, which has the newest first.  One that is no longer named
 * there is older still. */
static size_t age_of(const struct versions *named, const struct msgid *version)
{
    size_t age = 0;
    while (age < named->count && !msgid_equal(&named->ids[age], version))
        age++;
    return age;
}

/* Converts all the edits that a held article owns. */
static void convert_edits(struct spool *spool, const struct held *holder)
{
    struct relations edits = relations_from(spool, RELATION_EDIT_1, &holder->entry.id);
    struct versions named = article_versions(&holder->article);
    struct lineage lineage = {.first_date = INT64_MAX};
    size_t first_age = 0;
    for (size_t i = 0; i < edits.count; i++) {
        const struct relation *relation = &edits.items[i];
        struct span value = buf_span(&relation->value);
        struct entry edit = maker_of(relation);
        edit.kind = (enum article_kind)unpack_number(&value, 1);
        int64_t date = unpack_time(&value);
        size_t age = age_of(&named, &relation->subject);
        if (date < lineage.first_date || (date == lineage.first_date && age > first_age)) {
            lineage.first = relation->subject;
            first_age = age;
        }
        lineage_add(spool, &lineage, &relation->subject, date, &edit);
        relations_delete(spool, relation);
    }
    if (article_kind_is_control(holder->entry.kind))
        lineage_end(spool, &lineage);
    lineage_attach(spool, &lineage, &holder->entry);
    relations_free(&edits);
}

static void convert_epoch(struct spool *spool, const struct relation *relation)
{
    struct span value = buf_span(&relation->value);
    struct entry update = maker_of(relation);
    struct epoch epoch = {.number = unpack_number(&value, 8)};
    unpack_octets(&value, &epoch.member_key, KEY_SIZE);
    epoch.closes_previous = unpack_number(&value, 1);
    indexes_add_epoch(spool, &relation->subject, &epoch, &update);
}

/* For the two kinds that need their owner's headers. */
static void convert_with_owner(struct spool *spool, struct relation relation)
{
    struct held owner;
    if (!articles_load(spool, &relation.owner, &owner)) {
        session_damaged(spool, "a relation belongs to an article that is not held");
    } else if (relation.kind == RELATION_EDIT_1) {
        convert_edits(spool, &owner);
    } else {
        relation.kind = RELATION_CLOSING;
        relation.subject = msgid_of(owner.article.group);
        relations_put(spool, &relation);
    }
    articles_release(&owner);
}

/* False for a kind that stays as it is. */
static bool convert(struct spool *spool, const struct relation *relation)
{
    struct entry maker = maker_of(relation);
    if (relation->kind == RELATION_EDIT_1 || relation->kind == RELATION_CLOSING_1)
        convert_with_owner(spool, *relation);
    else if (relation->kind == RELATION_CANCEL_1)
        indexes_add_cancel(spool, &relation->subject, &maker);
    else if (relation->kind == RELATION_SHARER_1)
        indexes_add_share(spool, &relation->subject, &maker);
    else if (relation->kind == RELATION_EPOCH_1)
        convert_epoch(spool, relation);
    else
        return false;
    return true;
}

void upgrade_relations_rank(struct spool *spool, struct span key, struct span value)
{
    struct relation relation = relations_decode(key, value);
    if (convert(spool, &relation))
        relations_delete(spool, &relation);
    buf_free(&relation.value);
}

void upgrade_relations_decide(struct spool *spool, struct span key, struct span value)
{
    (void)value;
    struct group *group = groups_find(spool, key);
    if (group)
        decisions_remake(spool, group);
    groups_trim(spool);
}
