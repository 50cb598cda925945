#include "serve/places.h"

#include "base/limits.h"
#include "base/lock.h"

#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

struct places {
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    int readers;
    size_t count;
    struct place *waiting[LIMIT_BEFORE_LOGIN]; /* the oldest first */
};

struct places *places_new(void)
{
    struct places *all = mem_alloc(1, sizeof *all);
    *all = (struct places){.lock = PTHREAD_MUTEX_INITIALIZER, .has_room = PTHREAD_COND_INITIALIZER};
    return all;
}

static const struct place *oldest_of_busiest(const struct places *all)
{
    size_t chosen = 0, most = 0;
    for (size_t i = 0; i < all->count; i++) {
        size_t alike = 0;
        for (size_t j = i; j < all->count; j++)
            alike += all->waiting[j]->source == all->waiting[i]->source;
        if (alike > most) {
            most = alike;
            chosen = i;
        }
    }
    return all->waiting[chosen];
}

void places_enter(struct place *place)
{
    struct places *all = place->all;
    pthread_mutex_lock(&all->lock);
    if (all->count == LIMIT_BEFORE_LOGIN)
        shutdown(oldest_of_busiest(all)->fd, SHUT_RDWR);
    while (all->count == LIMIT_BEFORE_LOGIN)
        pthread_cond_wait(&all->has_room, &all->lock);
    all->waiting[all->count++] = place;
    pthread_mutex_unlock(&all->lock);
}

static void stop_waiting(struct places *all, const struct place *place)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->waiting[i] != place)
            all->waiting[kept++] = all->waiting[i];
    all->count = kept;
    pthread_cond_signal(&all->has_room);
}

bool places_admit(struct place *place)
{
    struct places *all = place->all;
    if (place->is_reader)
        return true;
    if (!all)
        return place->is_reader =
                   !place->state_dir ||
                   lock_take_place(place->state_dir, "readers", LIMIT_READERS) != LOCK_PLACES_FULL;
    pthread_mutex_lock(&all->lock);
    place->is_reader = all->readers < LIMIT_READERS;
    if (place->is_reader) {
        all->readers++;
        stop_waiting(all, place);
    }
    pthread_mutex_unlock(&all->lock);
    return place->is_reader;
}

void places_leave(struct place *place)
{
    struct places *all = place->all;
    pthread_mutex_lock(&all->lock);
    all->readers -= place->is_reader;
    stop_waiting(all, place);
    pthread_mutex_unlock(&all->lock);
}
