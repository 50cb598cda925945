#include "rules/waivers.h"

#include "rules/pins.h"

static bool manifest_may_have_changed(const struct trial *trial)
{
    return trial->restoring == RESTORING_LATE && trial->manifest->serial > 1;
}

static struct verdict check_mildly(struct trial *trial, struct verdict (*check)(struct trial *))
{
    const struct manifest *in_force = trial->manifest;
    struct manifest mild = *in_force;
    mild.min_pow = 0;
    mild.min_ripe = CHAIN_UNRIPE;
    mild.banned.count = 0;
    mild.takes_shares = true;
    trial->manifest = &mild;
    struct verdict verdict = check(trial);
    trial->manifest = in_force;
    return verdict;
}

static bool is_excused(const struct trial *trial, struct verdict verdict)
{
    const struct article *article = trial->article;
    /* A pin counts only while its author moderates; other control articles would take effect. */
    if (trial->withdrawn != FATE_HELD ||
        (article_kind_is_control(article->kind) && !pins_is_marker(article)))
        return false;
    if (verdict.reason == REASON_LATER)
        return verdict.lack == LACK_ROOT || verdict.lack == LACK_TARGET ||
               verdict.lack == LACK_EPOCH;
    if (verdict.reason != REASON_PERMISSION)
        return false;
    if (trial->manifest->type == GROUP_CLOSED)
        return trial->restoring == RESTORING_LATE && article->kind == KIND_ENCRYPTED;
    return manifest_may_have_changed(trial);
}

struct verdict waivers_check(struct trial *trial, struct verdict (*check)(struct trial *trial))
{
    if (trial->restoring == RESTORING_NO || !trial->manifest ||
        trial->article->kind == KIND_MANIFEST)
        return check(trial);
    struct verdict verdict =
        manifest_may_have_changed(trial) ? check_mildly(trial, check) : check(trial);
    return is_excused(trial, verdict) ? VERDICT_OK : verdict;
}
