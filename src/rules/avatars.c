#include "rules/avatars.h"

#include "spool/known.h"

static bool is_sound(const struct trial *trial, const struct manifest *next)
{
    const struct article *article = trial->article;
    return group_id_belongs_to(article->group, &article->author) &&
           manifest_owned_by(next, &article->author) && trial->now < next->expires &&
           article->raw.len <= group_id_manifest_cap(article->group);
}

void avatars_note(const struct trial *trial)
{
    const struct manifest *next = trial->candidate->manifest;
    const struct choices *choices = &trial->policy->choices;
    if (!next || !group_id_named(trial->article->group, "avatar") || !is_sound(trial, next))
        return;
    struct fingerprint owner = key_fingerprint(&trial->article->author);
    if (!choices_get(choices, CHOICE_FOLLOWED_PEOPLE, owner.text) &&
        !choices_get(choices, CHOICE_LOOKED_UP, owner.text))
        return;
    struct manifest *kept = known_avatar(trial->spool, &owner);
    if (!kept || next->serial > kept->serial || trial->now >= kept->expires ||
        (next->serial == kept->serial && msgid_compare(&next->id, &kept->id) < 0))
        known_put_avatar(trial->spool, &owner, trial->article->raw);
    manifest_free(kept);
}
