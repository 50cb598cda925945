#include "pull/names_council.h"

#include "base/clock.h"
#include "nntp/wildmat.h"
#include "peer/gap.h"
#include "people/registrar.h"
#include "pull/newnews.h"
#include "pull/visit.h"
#include "spool/mail.h"

enum { ROW_OCTETS = 1024 };

/* The spool remembers under the council's Group ID that the catching up is done. */
static bool look_up(struct pull *pull, bool *caught_up, struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    if (!spool)
        return false;
    pull->names_council = registrar_find(spool, pull->config->names_group).council_id;
    *caught_up = !*pull->names_council.text || mail_value(spool, pull->names_council.text);
    return spool_close(spool, error);
}

bool names_council_find(struct pull *pull, struct error *error)
{
    return look_up(pull, &(bool){false}, error);
}

void names_council_widen(const struct pull *pull, struct buf *wildmat)
{
    const char *id = pull->names_council.text;
    if (*id && wildmat_match(buf_span(wildmat), span_of(pull->config->names_group)) &&
        !wildmat_match(buf_span(wildmat), span_of(id)))
        buf_printf(wildmat, ",%s", id);
}

/* What only "keep" left out is for pull/past.h. */
static bool was_never_left_out(const struct pull *pull, const struct config_peer *node)
{
    return wildmat_match(span_of(node->groups), span_of(pull->names_council.text));
}

static bool list_whole_period(struct visit *visit, const void *context, struct backlog *wanted)
{
    (void)context;
    int64_t since = visit->peer.date - visit->pull->ingest.policy.retention_days * DAY;
    return newnews_list(visit, clock_coarse(since < 0 ? 0 : since), wanted);
}

/* Says whether the peer sent all that it has. */
static bool fetch_from(struct pull *pull, struct config_peer node)
{
    node.groups = pull->names_council.text;
    gap_leave(&node);
    struct visit *visit = visit_fetch_listed(pull, &node, VISIT_GROUPS, list_whole_period, NULL);
    bool complete = !visit->failure && !visit->limited;
    if (visit->failure)
        log_notice(pull->log, "%s: the council that gives out names: %s", node.name,
                   visit->error.text);
    visit_free(visit);
    return complete;
}

bool names_council_catch_up(struct pull *pull, struct error *error)
{
    bool caught_up, fetched = false;
    if (!look_up(pull, &caught_up, error))
        return false;
    for (size_t i = 0; !caught_up && !pull->options.dry_run && i < pull->visit_count; i++) {
        const struct visit *public = pull->visits[i];
        if (!public->failure && !was_never_left_out(pull, &public->node) &&
            wildmat_match(span_of(public->node.groups), span_of(pull->config->names_group)))
            fetched |= fetch_from(pull, public->node);
    }
    if (!fetched)
        return true;
    struct spool *spool = spool_open_to_write(pull->config->state_dir, ROW_OCTETS, error);
    if (spool && registrar_find(spool, pull->config->names_group).council)
        mail_set_value(spool, pull->names_council.text, 1);
    return spool && spool_close(spool, error);
}
