#include "rules/waivers.h"

#include "rules/rulebook.h"

static bool manifest_may_have_changed(const struct trial *trial)
{
    return trial->restoring == RESTORING_LATE && trial->manifest->serial > 1;
}

/* Checks it as if the group asked for no postage or ripening, and had banned nobody. */
static struct verdict check_without_limits(struct trial *trial,
                                           struct verdict (*check)(struct trial *))
{
    const struct manifest *in_force = trial->manifest;
    struct manifest relaxed = *in_force;
    relaxed.min_pow = 0;
    relaxed.min_ripe = CHAIN_UNRIPE;
    relaxed.banned.count = 0;
    relaxed.takes_shares = true;
    trial->manifest = &relaxed;
    struct verdict verdict = check(trial);
    trial->manifest = in_force;
    return verdict;
}

static bool is_excused(const struct trial *trial, struct verdict verdict)
{
    const struct article *article = trial->article;
    /* A control article that was let in wrongly would take effect, unless its row says otherwise.
     */
    if (trial->withdrawn != FATE_HELD || (trial->rules->verb && !trial->rules->waivable))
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
    struct verdict verdict = check(trial);
    if (verdict_ok(verdict))
        return verdict;
    if (manifest_may_have_changed(trial)) {
        trial->extra_bits = 0;
        trial->withdrawn = FATE_HELD;
        verdict = check_without_limits(trial, check);
    }
    trial->waived = verdict_ok(verdict) || is_excused(trial, verdict);
    return trial->waived ? VERDICT_OK : verdict;
}
