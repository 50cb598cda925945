#include "pull/resume.h"

#include "base/clock.h"

#include <stdio.h>

#define OVERLAP (15 * MINUTE)
/* Newer nodes list the groups' state only when asked for 24 hours or more. */
#define DAILY_REACH (25 * HOUR)

static bool read_entry(struct visit *visit, struct cursor_entry *entry)
{
    struct pull *pull = visit->pull;
    pthread_mutex_lock(&pull->cursor_lock);
    const struct cursor_entry *found = cursor_find(&pull->cursor, visit->cursor_name);
    *entry = found ? *found : (struct cursor_entry){0};
    pthread_mutex_unlock(&pull->cursor_lock);
    return found != NULL;
}

static bool ask_spool(struct visit *visit, uint64_t token,
                      bool (*question)(struct spool *, const struct origin *, uint64_t),
                      bool *answer)
{
    struct error error;
    struct spool *spool = spool_open_to_read(visit->pull->config->state_dir, &error);
    *answer = spool && question(spool, &visit->source->origin, token);
    return (spool && spool_close(spool, &error)) || visit_fail_here(visit, &error);
}

static bool is_believed(const struct visit *visit, const struct cursor_entry *old, bool token_known)
{
    const char *doubt = NULL;
    if (!token_known)
        doubt = "the spool does not know the cursor, so it was deleted or restored";
    else if (old->time > visit->peer.date)
        doubt = "its clock is now behind the cursor";
    if (doubt)
        log_notice(visit->pull->log, "%s: %s; listing the whole retention period again",
                   visit->node.name, doubt);
    return !doubt && old->scope == visit->source->origin.scope;
}

bool resume_make_plan(struct resume_plan *plan, struct visit *visit)
{
    const struct pull *pull = visit->pull;
    struct cursor_entry old;
    bool found = read_entry(visit, &old), token_known = false;
    if (found && !ask_spool(visit, old.token, origin_knows_token, &token_known))
        return false;
    bool resumes = found && is_believed(visit, &old, token_known);
    int64_t now = visit->peer.date, whole = now - pull->ingest.policy.retention_days * DAY;
    int64_t since = resumes ? old.time - OVERLAP : whole;
    if ((pull->options.full || pull->options.retry_refused) && since > whole)
        since = whole;
    if ((!resumes || now - old.day_listed >= DAY) && since > now - DAILY_REACH)
        since = now - DAILY_REACH;
    /* The exact second would name our last visit. */
    plan->since = clock_coarse(since < 0 ? 0 : since);
    plan->entry =
        (struct cursor_entry){.scope = visit->source->origin.scope,
                              .token = token_known ? old.token : 0,
                              .time = now,
                              .day_listed = since <= now - DAILY_REACH ? now : old.day_listed};
    snprintf(plan->entry.address, sizeof plan->entry.address, "%s", visit->cursor_name);
    return true;
}

/* The claim rests on all that the spool holds now, whichever peer brought it.  A copy of the spool
 * from before must not know its token. */
static bool renew_token(struct resume_plan *plan, struct visit *visit)
{
    bool stale;
    struct error error;
    if (!ask_spool(visit, plan->entry.token, origin_token_is_stale, &stale))
        return false;
    if (!stale)
        return true;
    struct spool *spool = spool_open_to_write(visit->pull->config->state_dir, 0, &error);
    if (spool)
        plan->entry.token = origin_issue_token(spool, &visit->source->origin, plan->entry.token);
    return (spool && spool_close(spool, &error)) || visit_fail_here(visit, &error);
}

bool resume_move_cursor(struct resume_plan *plan, struct visit *visit)
{
    struct pull *pull = visit->pull;
    struct error error;
    if (!renew_token(plan, visit))
        return false;
    pthread_mutex_lock(&pull->cursor_lock);
    cursor_set(&pull->cursor, &plan->entry);
    bool saved = cursor_save(&pull->cursor, pull->cursor_path, &error);
    pthread_mutex_unlock(&pull->cursor_lock);
    return saved || visit_fail_here(visit, &error);
}
