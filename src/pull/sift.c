#include "pull/sift.h"

#include "spool/aside.h"
#include "spool/deferred.h"
#include "spool/refusals.h"
#include "spool/skips.h"

enum { IDS_PER_SESSION = 4096 };

bool sift_is_handled(struct spool *spool, const struct visit *visit, const struct msgid *id)
{
    const struct origin *origin = &visit->source->origin;
    struct entry entry;
    struct deferral deferral;
    struct skip skip;
    if (visit->purpose != VISIT_PUBLIC && visit->purpose < VISIT_PAST)
        return articles_find(spool, id, &entry);
    if (visit->purpose == VISIT_PAST
            ? articles_find(spool, id, &entry) ||
                  (skips_find(spool, id, &skip) && skip.scope == origin->scope)
            : aside_known_publicly(spool, id, visit->horizon))
        return true;
    if (deferred_find(spool, origin, id, &deferral))
        return (deferral.octets || deferral.shed_octets) && deferral.origin.scope == origin->scope;
    return !visit->pull->options.retry_refused && refusals_has(spool, origin, id);
}

/* One session's worth.  Those that are lacked go to the fetcher, unless that is NULL. */
static bool sift(struct visit *visit, struct backlog *listed, struct fetcher *fetcher,
                 uint64_t *lacked)
{
    struct msgid ids[IDS_PER_SESSION];
    size_t count = listed->count < IDS_PER_SESSION ? (size_t)listed->count : IDS_PER_SESSION;
    struct error error;
    struct spool *spool = NULL;
    if (!backlog_take(listed, ids, count, &error) ||
        !(spool = spool_open_to_read(visit->pull->config->state_dir, &error)))
        return visit_fail_here(visit, &error);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!sift_is_handled(spool, visit, &ids[i]))
            ids[kept++] = ids[i];
    if (fetcher && spool_ok(spool))
        share_add(fetcher, ids, kept, !listed->count);
    *lacked += kept;
    visit->known += count - kept;
    progress_add(&visit->pull->progress, -(int64_t)(count - kept), 0);
    return spool_close(spool, &error) || visit_fail_here(visit, &error);
}

bool sift_into_queue(struct visit *visit, struct backlog *listed, struct fetcher *fetcher)
{
    size_t room = listed->count ? share_room(fetcher) : 0;
    for (uint64_t added = 0; listed->count && added + IDS_PER_SESSION <= room;)
        if (!sift(visit, listed, fetcher, &added))
            return false;
    return true;
}

bool sift_count(struct visit *visit, struct backlog *listed, uint64_t *lacked)
{
    while (listed->count)
        if (!sift(visit, listed, NULL, lacked))
            return false;
    return true;
}
