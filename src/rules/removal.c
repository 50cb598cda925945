#include "rules/removal.h"

bool removal_is_request(const struct article *article)
{
    return span_is(article->control, "rmgroup");
}

struct verdict removal_check(struct trial *trial)
{
    const struct article *article = trial->article;
    if (!group_id_valid(article->group) || !group_id_belongs_to(article->group, &article->author))
        return verdict_refuse(REASON_PERMISSION, "only its owner may remove a group");
    return verdict_require(trial->candidate->postage >= trial->policy->min_pow, REASON_POSTAGE,
                           "it has too little postage");
}

void removal_apply(struct trial *trial)
{
    trial->manifest = NULL;
    groups_mark_removed(trial->group, &trial->article->id);
}
