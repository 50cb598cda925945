/* Which peer asks for a manifest that several of them lack.  The first to want it claims it. */
#include "pull/jobs.h"

#include "base/limits.h"

struct claim {
    const struct fetcher *holder;
    uint64_t round; /* of the holder's requests */
    int64_t since;
    bool came;
};

bool share_claim(struct fetcher *fetcher, struct span group)
{
    struct share *share = fetcher->share;
    if (!share_has_others(share))
        return true;
    pthread_mutex_lock(&share->lock);
    if (share->claims.count >= LIMIT_MANIFESTS_ASKED)
        map_free(&share->claims, free);
    void **slot = map_slot(&share->claims, group);
    struct claim *claim = *slot;
    if (!claim) {
        *slot = claim = mem_alloc(1, sizeof *claim);
        *claim = (struct claim){fetcher, fetcher->rounds_ended + 1, .since = share->now};
    }
    bool ours = claim->holder == fetcher;
    pthread_mutex_unlock(&share->lock);
    return ours;
}

void claims_note_came(struct share *share, struct span group)
{
    struct claim *claim = map_get(&share->claims, group);
    if (claim)
        claim->came = true;
}

void share_end_round(struct fetcher *fetcher)
{
    pthread_mutex_lock(&fetcher->share->lock);
    fetcher->rounds_ended++;
    pthread_cond_broadcast(&fetcher->share->changed);
    pthread_mutex_unlock(&fetcher->share->lock);
}

enum share_claim share_check_claim(struct fetcher *fetcher, struct span group)
{
    pthread_mutex_lock(&fetcher->share->lock);
    const struct claim *claim = map_get(&fetcher->share->claims, group);
    enum share_claim state = SHARE_CLAIM_FAILED;
    if (claim && claim->came)
        state = SHARE_CLAIM_MET;
    else if (claim && claim->holder->rounds_ended < claim->round &&
             !order_holder_is_late(fetcher, claim->holder, claim->since))
        state = SHARE_CLAIM_OPEN;
    pthread_mutex_unlock(&fetcher->share->lock);
    return state;
}
