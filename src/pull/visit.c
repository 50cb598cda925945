#include "pull/visit.h"

#include "base/clock.h"
#include "base/limits.h"
#include "nntp/wildmat.h"
#include "peer/gap.h"
#include "pull/leftovers.h"
#include "pull/newnews.h"
#include "pull/resume.h"
#include "pull/sift.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* What is refused or deferred for one purpose must not pass for another's. */
static char *name_origin(const char *address, enum visit_purpose purpose)
{
    switch (purpose) {
    case VISIT_PUBLIC:
        return mem_printf("%s", address);
    case VISIT_PAST:
        return mem_printf("past/%s", address);
    case VISIT_SUBSCRIBED:
        return mem_printf("subscribed/%s", address);
    case VISIT_OWN_GROUPS:
        return mem_printf("own/%s", address);
    default:
        return mem_printf("%s aside", address);
    }
}

struct visit *visit_new(struct pull *pull, const struct config_peer *node, struct share *share,
                        enum visit_purpose purpose)
{
    struct visit *visit = mem_alloc(1, sizeof *visit);
    visit->pull = pull;
    visit->share = share;
    visit->node = *node;
    visit->address = address_format(&node->address);
    visit->purpose = purpose;
    char *origin = name_origin(visit->address.text, purpose);
    visit->source = ingest_add_source(&pull->ingest, node->name, origin, node->groups);
    snprintf(visit->cursor_name, sizeof visit->cursor_name, "%s", origin);
    free(origin);
    return visit;
}

void visit_free(struct visit *visit)
{
    carries_free(&visit->carries);
    free(visit);
}

bool visit_fail(struct visit *visit)
{
    if (!visit->failure) {
        visit->failure = visit->peer.failure;
        visit->error = visit->peer.error;
    }
    return false;
}

bool visit_fail_here(struct visit *visit, const struct error *error)
{
    visit->failure = PEER_INTERRUPTED;
    visit->error = *error;
    return false;
}

bool visit_leave_off(struct visit *visit, const char *format, ...)
{
    char text[sizeof visit->error.text];
    va_list args;
    if (visit->failure)
        return false;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    visit->failure = PEER_INTERRUPTED;
    return error_set(&visit->error, EX_TEMPFAIL, "%s", text);
}

struct commit_mode visit_commit_mode(const struct visit *visit)
{
    /* Split into pieces, a wildmat may ask for more than it means. */
    bool split = (visit->purpose == VISIT_PUBLIC || visit->purpose >= VISIT_PAST) &&
                 strlen(visit->node.groups) > WILDMAT_NEWNEWS_OCTETS;
    return (struct commit_mode){.clock_in_doubt = !visit->clocks_agree,
                                .is_public = visit->purpose == VISIT_PUBLIC ||
                                             visit->purpose >= VISIT_SUBSCRIBED,
                                .has_gaps = visit->unhandled > 0,
                                .clock_lead = visit->clock_lead,
                                .aside = visit->purpose != VISIT_PUBLIC,
                                .outside_groups = visit->purpose >= VISIT_SUBSCRIBED,
                                .takes_last_posts = visit->purpose == VISIT_LAST_POSTS,
                                .only_groups = split ? visit->node.groups : NULL};
}

const char *visit_result(const struct visit *visit)
{
    return !visit->failure && visit->limited ? "limited" : peer_failure_name(visit->failure);
}

static bool dial(struct visit *visit, bool first)
{
    const struct pull *pull = visit->pull;
    bool shows_key = pull->has_node_key && visit->purpose == VISIT_PUBLIC;
    struct peer_options options = {.node_key = shows_key ? &pull->node_key : NULL,
                                   .learn_carries = first};
    if (!peer_open(&visit->peer, &visit->node, &options))
        return false;
    if (first) {
        visit->opened = true;
        visit->carries = visit->peer.carries;
        visit->peer.carries = (struct carries){0};
    }
    return true;
}

bool visit_redial(struct visit *visit)
{
    struct peer broken = visit->peer;
    log_detail(visit->pull->log, "%s: %s; connecting again", visit->node.name, broken.error.text);
    peer_close(&visit->peer);
    if (dial(visit, false))
        return true;
    /* The break is what the user is told of, unless dialling shows a better cause. */
    struct peer *peer = &visit->peer;
    if (peer->failure == PEER_WRONG_KEY)
        return false;
    peer->failure = broken.failure;
    if (broken.our_fault || !peer->our_fault)
        peer->error = broken.error;
    peer->our_fault = peer->our_fault || broken.our_fault;
    return false;
}

static void compare_clocks(struct visit *visit)
{
    int64_t lead = visit->peer.date - clock_now();
    visit->clocks_agree = lead >= -HOUR && lead <= HOUR;
    /* The peer takes articles dated an hour past its own clock, and we must not lose those. */
    visit->clock_lead = visit->clocks_agree && lead > 0 ? lead : 0;
    /* Our clock may be far ahead.  Nothing has expired by it since the last pull that went well. */
    pthread_mutex_lock(&visit->pull->cursor_lock);
    int64_t now = clock_now(), stated = cursor_latest(&visit->pull->cursor);
    pthread_mutex_unlock(&visit->pull->cursor_lock);
    visit->horizon = policy_horizon(&visit->pull->ingest.policy,
                                    visit->clocks_agree || stated > now ? now : stated);
    if (!visit->clocks_agree)
        log_notice(visit->pull->log,
                   "%s: its clock is %s %s ours; check the time on this machine. Nothing is "
                   "expired or refused for its date meanwhile",
                   visit->node.name, clock_format_duration(lead < 0 ? -lead : lead).text,
                   lead < 0 ? "behind" : "ahead of");
}

static void warn_of_uncarried(const struct visit *visit)
{
    struct buf missing = {0};
    if (!visit->node.listed && visit->purpose != VISIT_PAST &&
        !carries_wildmat(&visit->carries, span_of(visit->node.groups), &missing))
        log_notice(visit->pull->log, "%s does not carry %s; add a peer that does", visit->node.name,
                   buf_text(&missing));
    buf_free(&missing);
}

static bool all_handled(struct visit *visit)
{
    struct tally tally = commit_tally(visit->source);
    if (tally.untimely && !visit->clocks_agree)
        visit_leave_off(visit,
                        "DATE: %" PRIu64 " articles cannot be judged until the two clocks agree",
                        tally.untimely);
    else if (tally.untimely && !visit->limited)
        visit_leave_off(visit,
                        "ARTICLE: some came before all that was listed ahead of them; %" PRIu64
                        " left for the next pull",
                        tally.untimely);
    if (tally.turned_away)
        visit_leave_off(visit,
                        "ARTICLE: %d articles from this peer already wait for something that it "
                        "does not send, which is the limit; %" PRIu64 " left for the next pull",
                        LIMIT_DEFERRED_IDS, tally.turned_away);
    return !visit->failure && !visit->limited;
}

/* Whatever happens, all that came whole is committed.  If any ID is left unhandled, the visit has
 * failed or is limited. */
static void fetch_all(struct visit *visit, struct backlog *listed)
{
    progress_add(&visit->pull->progress, (int64_t)listed->count, 0);
    if (visit->pull->options.dry_run) {
        sift_count(visit, listed, &(uint64_t){0});
        return;
    }
    struct pipeline *line = pipeline_new(visit);
    if (pipeline_fetch(line, listed))
        leftovers_fetch(line);
    if (visit->unhandled)
        visit_leave_off(visit, "%s; %" PRIu64 " left for the next pull", line->trouble.text,
                        visit->unhandled);
    pipeline_free(line);
}

/* Where a watch keeps its connection between pulls; or NULL. */
static struct peer *kept_connection(const struct visit *visit)
{
    struct pull_series *series = visit->pull->options.series;
    return series && series->only && visit->purpose == VISIT_PUBLIC ? &series->connection : NULL;
}

static bool take_up_connection(struct visit *visit)
{
    struct peer *kept = kept_connection(visit);
    if (!kept || !kept->link)
        return false;
    visit->peer = *kept;
    kept->link = NULL;
    peer_resume(&visit->peer);
    return visit->opened = true;
}

static void hang_up(struct visit *visit)
{
    struct peer *kept = kept_connection(visit);
    if (kept && visit->peer.link && !visit->failure && !visit->peer.failure) {
        peer_give_up_when(&visit->peer, NULL);
        *kept = visit->peer;
        visit->peer.link = NULL;
    }
    peer_close(&visit->peer);
}

/* On a connection that was kept, the plan went by a guess at the peer's time. */
static bool guessed_well(struct visit *visit, const struct resume_plan *plan)
{
    return llabs(visit->peer.date - plan->entry.time) <= 5 * MINUTE ||
           visit_leave_off(visit, "DATE: its clock or ours has jumped");
}

static void catch_up(struct visit *visit, bool kept)
{
    const struct pull *pull = visit->pull;
    struct resume_plan plan;
    struct backlog listed = {.folder = pull->options.dry_run ? NULL : pull->config->state_dir};
    compare_clocks(visit);
    warn_of_uncarried(visit);
    if (resume_make_plan(&plan, visit) && newnews_list(visit, plan.since, &listed) &&
        (!kept || guessed_well(visit, &plan))) {
        fetch_all(visit, &listed);
        hang_up(visit);
        if (all_handled(visit) && !pull->options.dry_run)
            resume_move_cursor(&plan, visit);
    }
    backlog_free(&listed);
}

void visit_run(struct visit *visit)
{
    bool kept = take_up_connection(visit);
    if (!kept && !dial(visit, true))
        visit_fail(visit);
    else if (visit->purpose != VISIT_GREETING)
        catch_up(visit, kept);
    peer_close(&visit->peer);
    if (visit->failure && (!visit->node.listed || visit->purpose >= VISIT_PAST))
        log_error(visit->pull->log, "%s: %s", visit->node.name, visit->error.text);
}

bool visit_is_usable(const struct visit *visit)
{
    return visit->opened && visit->failure != PEER_WRONG_KEY;
}

static void add_counts(struct visit *sum, const struct visit *part)
{
    sum->listed += part->listed;
    sum->known += part->known;
    sum->fetched += part->fetched;
    sum->gone += part->gone;
    sum->refetched += part->refetched;
    sum->junk += part->junk;
    sum->unhandled += part->unhandled;
    sum->limited = sum->limited || part->limited;
    ingest_add_tally(&sum->source->tally, &part->source->tally);
}

void visit_again(struct visit *first, struct side_visit side, struct side_visits *visits)
{
    if (!visit_is_usable(first))
        return;
    struct pull *pull = first->pull;
    struct config_peer node = first->node;
    node.groups = side.groups;
    struct share *share = share_new(pull->config->state_dir, 1, &pull->progress);
    struct visit *visit = visit_new(pull, &node, share, side.purpose);
    visit->source->origin.scope += side.occasion;
    gap_leave(&node);
    visit_run(visit);
    share_free(share);
    add_counts(first, visit);
    visits->tried++;
    visits->complete += !visit->failure && !visit->limited;
    visits->limited += !visit->failure && visit->limited;
    visit_free(visit);
}

bool visit_require_any(const struct side_visits *visits, const char *what, struct error *error)
{
    return !visits->tried || visits->complete || visits->limited ||
           error_set(error, EX_TEMPFAIL, "could not fetch %s; the next pull tries again", what);
}

bool visit_want(struct visit *visit, const struct msgid_list *ids, struct backlog *wanted)
{
    struct error error;
    for (size_t i = 0; i < ids->count; i++)
        if (!backlog_add(wanted, ids->items[i], &error))
            return visit_fail_here(visit, &error);
    return true;
}

static bool list_given(struct visit *visit, const void *ids, struct backlog *wanted)
{
    struct error error;
    return visit_want(visit, ids, wanted) &&
           (backlog_close(wanted, &error) || visit_fail_here(visit, &error));
}

struct visit *visit_fetch_listed(struct pull *pull, const struct config_peer *node,
                                 enum visit_purpose purpose, visit_lister *list,
                                 const void *context)
{
    struct share *share = share_new(pull->config->state_dir, 1, &pull->progress);
    struct visit *visit = visit_new(pull, node, share, purpose);
    struct backlog wanted = {.folder = pull->config->state_dir};
    bool is_open = dial(visit, true) || visit_fail(visit);
    if (is_open)
        compare_clocks(visit);
    if (is_open && list(visit, context, &wanted)) {
        visit->listed = wanted.count;
        fetch_all(visit, &wanted);
        all_handled(visit);
    }
    peer_close(&visit->peer);
    backlog_free(&wanted);
    share_free(share);
    return visit;
}

struct visit *visit_fetch(struct pull *pull, const struct config_peer *node,
                          enum visit_purpose purpose, const struct msgid_list *ids)
{
    return visit_fetch_listed(pull, node, purpose, list_given, ids);
}
