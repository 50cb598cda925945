#include "ingest/proofs.h"

#include "crypto/hash.h"
#include "ripen/verify.h"

void proofs_init(struct proofs *proofs)
{
    *proofs =
        (struct proofs){.lock = PTHREAD_MUTEX_INITIALIZER, .settled = PTHREAD_COND_INITIALIZER};
    proven_init(&proofs->proven);
}

void proofs_free(struct proofs *proofs)
{
    map_free(&proofs->results, free);
    proven_free(&proofs->proven);
    pthread_cond_destroy(&proofs->settled);
    pthread_mutex_destroy(&proofs->lock);
}

enum proof proofs_check(struct proofs *proofs, const struct key *key, const struct chain *chain,
                        size_t trusted)
{
    struct hash name =
        hash_labelled("unseen chain", span_make(key->octets, KEY_SIZE),
                      span_make(chain->segments, chain->count * sizeof *chain->segments));
    pthread_mutex_lock(&proofs->lock);
    void **slot = map_slot(&proofs->results, span_make(name.octets, HASH_SIZE));
    enum proof *result = *slot;
    if (!result) {
        *slot = result = mem_alloc(1, sizeof *result);
        pthread_mutex_unlock(&proofs->lock);
        bool good = verify_chain_with(&proofs->proven, key, chain, trusted);
        pthread_mutex_lock(&proofs->lock);
        *result = good ? PROOF_GOOD : PROOF_BAD;
        pthread_cond_broadcast(&proofs->settled);
    }
    while (*result == PROOF_UNCHECKED)
        pthread_cond_wait(&proofs->settled, &proofs->lock);
    enum proof proof = *result;
    pthread_mutex_unlock(&proofs->lock);
    return proof;
}
