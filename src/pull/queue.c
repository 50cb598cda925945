#include "pull/queue.h"

#include "spool/articles.h"
#include "spool/deferred.h"
#include "spool/refusals.h"

enum { IDS_PER_SESSION = 4096 };

static bool is_handled(struct spool *spool, const struct visit *visit, const struct msgid *id)
{
    const struct source *source = visit->source;
    struct entry entry;
    struct deferral deferral;
    if (articles_find(spool, id, &entry))
        return true;
    if (deferred_find(spool, &source->origin, id, &deferral))
        return deferral.octets && deferral.origin.scope == source->origin.scope;
    return !visit->pull->options.retry_refused && refusals_has(spool, &source->origin, id);
}

static bool sift(struct queue *queue, struct error *error)
{
    struct visit *visit = queue->visit;
    struct spool *spool = spool_open_to_read(visit->pull->config->state_dir, error);
    if (!spool)
        return false;
    int64_t known = 0;
    for (size_t i = 0; i < IDS_PER_SESSION && queue->sifted < queue->ids->count; i++) {
        struct msgid id = queue->ids->items[queue->sifted++];
        if (is_handled(spool, visit, &id))
            known++;
        else
            queue->ids->items[queue->wanted++] = id;
    }
    visit->known += (uint64_t)known;
    progress_add(&visit->pull->progress, -known, 0);
    return spool_close(spool, error);
}

bool queue_fill(struct queue *queue, size_t ahead, struct error *error)
{
    /* With no other peer there is nothing to wait and see, and our own commits hold the lock. */
    if (queue->visit->pull->visit_count == 1)
        ahead = SIZE_MAX;
    while (queue->wanted - queue->sent < ahead && queue->sifted < queue->ids->count)
        if (!sift(queue, error))
            return false;
    return true;
}

void queue_restart(struct queue *queue, const struct msgid_list *ids)
{
    free(queue->ids->items);
    *queue->ids = (struct msgid_list){0};
    for (size_t i = 0; i < ids->count; i++)
        msgid_list_add(queue->ids, ids->items[i]);
    *queue = (struct queue){queue->visit, queue->ids, .wanted = ids->count, .sifted = ids->count};
    progress_add(&queue->visit->pull->progress, (int64_t)ids->count, 0);
}
