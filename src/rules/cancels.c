#include "rules/cancels.h"

#include "rules/edits.h"
#include "rules/pins.h"
#include "spool/indexes.h"

static bool may_cancel(const struct manifest *manifest, const struct key *canceller,
                       const struct key *author)
{
    return key_equal(canceller, author) || (manifest && manifest_moderated_by(manifest, canceller));
}

static bool find_held_target(const struct trial *trial, struct entry *target)
{
    struct msgid id = msgid_of(trial->article->argument);
    return articles_find(trial->spool, &id, target) && target->fate == FATE_HELD;
}

struct verdict cancels_check(struct trial *trial)
{
    struct entry target;
    if (trial->manifest->council)
        return verdict_refuse(REASON_PERMISSION, "nothing can be cancelled in a council's group");
    if (!find_held_target(trial, &target))
        return VERDICT_OK;
    if (target.group != trial->group->index)
        return verdict_refuse(REASON_PERMISSION, "it cancels an article in another group");
    if (!may_cancel(trial->manifest, &trial->article->author, &target.author))
        return verdict_refuse(REASON_PERMISSION,
                              "only the author, the owner or a moderator may cancel a post");
    return verdict_require(!article_kind_is_control(target.kind), REASON_PERMISSION,
                           "control articles cannot be cancelled");
}

void cancels_apply(struct trial *trial)
{
    struct msgid id = msgid_of(trial->article->argument);
    struct entry target;
    if (find_held_target(trial, &target))
        edits_withdraw(trial, &target, FATE_CANCELLED);
    /* Every cancel is remembered, since which of them is valid is known only once the target is. */
    indexes_add_cancel(trial->spool, &id, &trial->entry);
    pins_reconsider(trial, &id);
}

bool cancels_withdraw(struct spool *spool, struct group *group, const struct msgid *target,
                      const struct key *author)
{
    if (!indexes_has_cancel(spool, target, group->index, NULL))
        return false;
    if (indexes_has_cancel(spool, target, group->index, author))
        return true;
    const struct manifest *manifest = groups_manifest(spool, group);
    if (!manifest)
        return false;
    for (size_t i = 0; i < manifest->moderators.count; i++)
        if (indexes_has_cancel(spool, target, group->index, &manifest->moderators.keys[i]))
            return true;
    return manifest->has_owner && indexes_has_cancel(spool, target, group->index, &manifest->owner);
}

struct verdict cancels_check_target(struct trial *trial)
{
    if (!cancels_withdraw(trial->spool, trial->group, &trial->article->id, &trial->article->author))
        return VERDICT_OK;
    trial->withdrawn = FATE_CANCELLED;
    return verdict_refuse(REASON_PERMISSION, "it was cancelled before it came");
}
