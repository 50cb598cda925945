#include "ripen/proven.h"

#include "base/pack.h"
#include "crypto/hash.h"

void proven_init(struct proven *proven)
{
    *proven = (struct proven){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void proven_free(struct proven *proven)
{
    map_free(&proven->segments, NULL);
    map_free(&proven->discriminants, free);
    pthread_mutex_destroy(&proven->lock);
}

void proven_init_group(struct proven *proven, struct form_group *group, const struct key *key)
{
    struct span name = span_make(key, KEY_SIZE);
    pthread_mutex_lock(&proven->lock);
    const char *known = map_get(&proven->discriminants, name);
    pthread_mutex_unlock(&proven->lock);
    if (known) {
        form_group_init_empty(group);
        mpz_set_str(group->discriminant, known, 16);
        return;
    }
    form_group_init(group, key);
    pthread_mutex_lock(&proven->lock);
    void **place = map_slot(&proven->discriminants, name);
    if (!*place) {
        *place = mem_alloc(mpz_sizeinbase(group->discriminant, 16) + 2, 1);
        mpz_get_str(*place, 16, group->discriminant);
    }
    pthread_mutex_unlock(&proven->lock);
}

static struct hash name_of(const struct key *key, const uint8_t start[FORM_SIZE],
                           const struct chain_segment *segment)
{
    struct buf all = {0};
    pack_octets(&all, key, KEY_SIZE);
    pack_octets(&all, start, FORM_SIZE);
    pack_number(&all, segment->iterations, 8);
    pack_octets(&all, segment->y, FORM_SIZE);
    pack_octets(&all, segment->proof, FORM_SIZE);
    struct hash name = hash_of(buf_span(&all));
    buf_free(&all);
    return name;
}

bool proven_has(struct proven *proven, const struct key *key, const uint8_t start[FORM_SIZE],
                const struct chain_segment *segment)
{
    struct hash name = name_of(key, start, segment);
    pthread_mutex_lock(&proven->lock);
    bool has = map_get(&proven->segments, span_make(&name, HASH_SIZE)) != NULL;
    pthread_mutex_unlock(&proven->lock);
    return has;
}

void proven_add(struct proven *proven, const struct key *key, const uint8_t start[FORM_SIZE],
                const struct chain_segment *segment)
{
    struct hash name = name_of(key, start, segment);
    pthread_mutex_lock(&proven->lock);
    map_add(&proven->segments, span_make(&name, HASH_SIZE));
    pthread_mutex_unlock(&proven->lock);
}
