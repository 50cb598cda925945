#include "rules/fees.h"

#include "ripen/verify.h"
#include "rules/manifests.h"
#include "rules/old_groups.h"
#include "rules/posting.h"

enum { POSTAGE_FLOOR = 12, TOP_LEVEL = 4 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

int fees_postage(int node_min_pow, int group_min_pow, int level)
{
    return larger(POSTAGE_FLOOR, larger(node_min_pow, group_min_pow) + chain_surcharge(level));
}

static int group_minimum(const struct trial *trial)
{
    return trial->manifest && trial->article->kind != KIND_MANIFEST ? trial->manifest->min_pow : 0;
}

static bool pays(const struct trial *trial, int level, int extra_bits)
{
    return trial->candidate->postage >=
           fees_postage(trial->policy->min_pow, group_minimum(trial), level) + extra_bits;
}

static struct verdict check_paid(const struct trial *trial, int level, int extra_bits)
{
    return verdict_require(pays(trial, level, extra_bits), REASON_POSTAGE,
                           "it has too little postage");
}

static int level_demanded(const struct trial *trial)
{
    int ours = trial->policy->min_ripe, theirs = trial->manifest ? trial->manifest->min_ripe : 0;
    /* Private messages are signed by one-time keys, which cannot ripen. */
    bool sealed = trial->manifest && trial->manifest->type == GROUP_INBOX &&
                  posting_is_sealed(trial->article);
    return sealed || ours == CHAIN_UNRIPE || theirs == CHAIN_UNRIPE ? CHAIN_UNRIPE
                                                                    : larger(ours, theirs);
}

static struct group *ripe_group(struct spool *spool, const struct key *key)
{
    return groups_find(spool, span_of(group_id_make("ripe", key).text));
}

const struct chain *fees_held_chain(struct spool *spool, const struct key *key)
{
    const struct manifest *manifest = groups_manifest(spool, ripe_group(spool, key));
    return manifest ? manifest->chain : NULL;
}

struct verdict fees_check_proof(const struct trial *trial)
{
    const struct candidate *candidate = trial->candidate;
    bool good = candidate->proof == PROOF_GOOD || trial->preview;
    if (!good && candidate->proof == PROOF_UNCHECKED) {
        const struct chain *chain = candidate->manifest->chain;
        const struct chain *held = fees_held_chain(trial->spool, &trial->article->author);
        good = verify_chain_with(trial->proven, &trial->article->author, chain,
                                 held ? chain_shared(chain, held) : 0);
    }
    return verdict_require(good, REASON_RIPENING, "a proof in its ripening chain is false");
}

static struct verdict check_level(const struct trial *trial, const struct chain_point *point)
{
    int level = chain_level(point->iterations);
    if (level < level_demanded(trial))
        return verdict_refuse(REASON_RIPENING, "its author's key is not ripe enough");
    return check_paid(trial, level, trial->extra_bits);
}

/* For a point that is not on the chain which we have, if we have any. */
static struct verdict check_unproven(const struct trial *trial, const struct chain_point *point,
                                     bool may_yet_come)
{
    struct verdict as_claimed = check_level(trial, point);
    if (level_demanded(trial) == CHAIN_UNRIPE) {
        if (may_yet_come && verdict_ok(as_claimed) && !pays(trial, CHAIN_UNRIPE, trial->extra_bits))
            return verdict_defer(LACK_CHAIN);
        return check_paid(trial, CHAIN_UNRIPE, trial->extra_bits);
    }
    if (as_claimed.reason == REASON_RIPENING)
        return as_claimed;
    return may_yet_come
               ? verdict_defer(LACK_CHAIN)
               : verdict_refuse(REASON_RIPENING, "its Key-Ripening is not on its author's chain");
}

static struct verdict check_own_chain(const struct trial *trial, const struct chain_point *point)
{
    const struct manifest *own = trial->candidate->manifest;
    if (own && !own->chain && json_object_get(own->json, "ripening"))
        return verdict_refuse(REASON_SYNTAX, "its ripening chain is malformed");
    if (!own || !own->chain || !chain_has_point(own->chain, point))
        return check_unproven(trial, point, false);
    /* The proofs follow with the manifest's other checks, as they cost the most. */
    return check_level(trial, point);
}

static struct verdict check_held_chain(const struct trial *trial, const struct chain_point *point)
{
    struct group *group = ripe_group(trial->spool, &trial->article->author);
    const struct manifest *held = manifests_in_force(trial->spool, group, trial->now);
    const struct chain *chain = held ? held->chain : NULL;
    if (chain && chain_has_point(chain, point))
        return check_level(trial, point);
    struct verdict verdict =
        check_unproven(trial, point, !chain || point->iterations > chain_iterations(chain));
    verdict.by_clock = !held && group && group->has_manifest;
    return verdict;
}

struct verdict fees_check(struct trial *trial)
{
    if (trial->preview)
        return VERDICT_OK;
    struct verdict verdict = check_paid(trial, TOP_LEVEL, 0);
    if (!verdict_ok(verdict))
        return verdict;
    if (old_groups_exempt(trial))
        return verdict_require(trial->candidate->postage >=
                                   larger(trial->policy->min_pow, group_minimum(trial)) +
                                       trial->extra_bits,
                               REASON_POSTAGE, "it has too little postage");
    if (!trial->article->ripening.len)
        return level_demanded(trial) == CHAIN_UNRIPE
                   ? check_paid(trial, CHAIN_UNRIPE, trial->extra_bits)
                   : verdict_refuse(REASON_RIPENING, "its author's key is not ripened");
    struct chain_point point;
    if (!chain_parse_point(trial->article->ripening, &point))
        return verdict_refuse(REASON_SYNTAX, "its Key-Ripening is malformed");
    return candidate_is_ripening(trial->candidate) ? check_own_chain(trial, &point)
                                                   : check_held_chain(trial, &point);
}

bool fees_will_need_proof(const struct candidate *candidate, const struct policy *policy)
{
    /* A ripe@ manifest's fees do not depend on the spool, unless the one held waives ripening. */
    struct trial trial = {.policy = policy, .candidate = candidate, .article = &candidate->article};
    return candidate_is_ripening(candidate) && candidate->manifest && candidate->manifest->chain &&
           verdict_ok(fees_check(&trial));
}
