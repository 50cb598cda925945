#include "rules/removal.h"

struct verdict removal_check(struct trial *trial)
{
    const struct article *article = trial->article;
    bool owns = trial->manifest ? manifest_owned_by(trial->manifest, &article->author)
                                : group_id_belongs_to(article->group, &article->author);
    if (!group_id_valid(article->group) || !owns)
        return verdict_refuse(REASON_PERMISSION, "only its owner may remove a group");
    return verdict_require(trial->preview || trial->candidate->postage >= trial->policy->min_pow,
                           REASON_POSTAGE, "it has too little postage");
}

void removal_apply(struct trial *trial)
{
    trial->manifest = NULL;
    groups_mark_removed(trial->group, &trial->article->id);
}
