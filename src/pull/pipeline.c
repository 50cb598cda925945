#include "pull/pipeline.h"

#include "base/clock.h"
#include "base/limits.h"
#include "nntp/wildmat.h"

enum {
    /* Requests on their way.  A Tor round trip takes a second, in which a fast circuit carries some
     * hundreds of articles; large articles are asked for fewer at a time, to bound memory. */
    WINDOW_ARTICLES = 1024,
    WINDOW_OCTETS = 4 << 20,
    FIRST_WINDOW = 256,
    BATCH_ARTICLES = 1024,
    BATCH_OCTETS = 2 << 20,
    BATCH_TICKS = 2000,
    TRANSPORT_OCTETS = 1024, /* allowed for Path and Xref */
};

struct commit_mode pipeline_mode(const struct pipeline *line)
{
    const struct visit *visit = line->visit;
    /* Split into pieces, a wildmat may ask for more than it means. */
    bool split = strlen(visit->node.groups) > WILDMAT_NEWNEWS_OCTETS;
    return (struct commit_mode){.clock_in_doubt = !visit->clocks_agree,
                                .has_gaps = visit->unhandled > 0,
                                .clock_lead = visit->clock_lead,
                                .counted_before = line->refetching,
                                .only_groups = split ? visit->node.groups : NULL};
}

static bool fail_here(struct pipeline *line)
{
    return visit_fail_here(line->visit, &line->intake.error);
}

/* How many more may be asked for under --max-articles. */
static uint64_t allowance(const struct pipeline *line)
{
    uint64_t spent = line->fetched + (line->queue.sent - line->queue.answered);
    return (uint64_t)line->visit->pull->options.max_articles - spent;
}

static bool send_requests(struct pipeline *line)
{
    struct queue *queue = &line->queue;
    size_t window = WINDOW_OCTETS / (line->usual_octets + 1);
    window = window < line->window ? window : line->window;
    /* In bursts, so that each write carries many. */
    size_t on_their_way = queue->sent - queue->answered;
    if (on_their_way + window / 16 >= window)
        return true;
    if (!queue_fill(queue, window - on_their_way, &line->intake.error))
        return fail_here(line);
    for (; on_their_way < window && queue->sent < queue->wanted && allowance(line); on_their_way++)
        peer_send(&line->visit->peer, "ARTICLE %s",
                  msgid_format(&queue->ids->items[queue->sent++]).text);
    peer_flush(&line->visit->peer);
    return true;
}

static void leave_unhandled(struct pipeline *line, const struct error *why)
{
    if (!line->visit->unhandled++)
        line->trouble = *why;
}

static void advance(struct pipeline *line)
{
    line->queue.answered++;
    line->window += line->window < WINDOW_ARTICLES ? 2 : 0;
    progress_add(&line->visit->pull->progress, 0, 1);
}

static bool read_article(struct pipeline *line, const struct msgid *id)
{
    buf_truncate(&line->raw, 0);
    enum peer_read read =
        peer_read_block(&line->visit->peer, "ARTICLE", ARTICLE_MAX + TRANSPORT_OCTETS, &line->raw);
    if (read == PEER_READ_FAILED)
        return false;
    article_strip_transport(&line->raw);
    struct candidate *candidate = candidate_new(id, buf_span(&line->raw));
    if (read == PEER_READ_TOO_LARGE)
        candidate->verdict = verdict_refuse(REASON_SIZE, "it is larger than 65,536 octets");
    if (!line->open.count)
        line->open_since = clock_ticks();
    batch_add(&line->open, candidate);
    line->usual_octets = (7 * line->usual_octets + line->raw.len) / 8;
    line->fetched++;
    line->visit->fetched += !line->refetching;
    return true;
}

static bool read_answer(struct pipeline *line)
{
    struct peer *peer = &line->visit->peer;
    const struct msgid *id = &line->queue.ids->items[line->queue.answered];
    struct reply reply;
    if (!peer_keeps_pace(peer, "ARTICLE") || !peer_read_reply(peer, "ARTICLE", &reply))
        return false;
    if (reply.code == 430) {
        if (line->refetching)
            msgid_list_add(&line->gone, *id);
        else
            line->visit->gone++;
    } else if (reply.code > 400) {
        struct peer quoted = {0};
        peer_unexpected(&quoted, "ARTICLE", &reply);
        leave_unhandled(line, &quoted.error);
    } else if (reply.code != 220) {
        return peer_unexpected(peer, "ARTICLE", &reply);
    } else if (!read_article(line, id)) {
        return false;
    }
    advance(line);
    redial_note_progress(&line->redial);
    return true;
}

static bool hand_over(struct pipeline *line, struct batch *batch)
{
    return intake_add(&line->intake, batch, pipeline_mode(line)) || fail_here(line);
}

static void ask(struct pipeline *line, bool last_round)
{
    line->asking = wants_ask(&line->wants, last_round);
    line->answers_at = line->queue.sent;
}

/* The manifests go first, and then the batch that waited for them. */
static bool read_manifests(struct pipeline *line)
{
    struct batch batch = {0};
    if (!wants_read(&line->wants, &batch)) {
        batch_free(&batch);
        return false;
    }
    line->asking = false;
    redial_note_progress(&line->redial);
    batch_take(&batch, &line->parked);
    return hand_over(line, &batch);
}

/* Without the manifests: what lacks one is deferred until it comes. */
static bool hand_over_all(struct pipeline *line)
{
    batch_take(&line->parked, &line->open);
    return hand_over(line, &line->parked);
}

static bool close_batch(struct pipeline *line)
{
    if (!wants_add_lacked(&line->wants, &line->open, &line->intake.error))
        return fail_here(line);
    batch_take(&line->parked, &line->open);
    ask(line, false);
    return line->asking || hand_over(line, &line->parked);
}

static bool batch_is_due(const struct pipeline *line)
{
    const struct batch *open = &line->open;
    return open->count && !line->asking &&
           (open->count >= BATCH_ARTICLES || open->octets >= BATCH_OCTETS ||
            open->weight >= INGEST_WEIGHT || line->queue.answered == line->queue.sent ||
            clock_ticks() - line->open_since >= BATCH_TICKS);
}

static bool manifests_are_next(const struct pipeline *line)
{
    return line->asking && line->queue.answered == line->answers_at;
}

/* A peer that is never done would keep every later run from starting. */
static bool has_time(struct pipeline *line)
{
    return clock_ticks() - line->began < LIMIT_PEER_HOURS * HOUR * 1000 ||
           visit_leave_off(line->visit,
                           "ARTICLE: not done after %d hours; the next pull goes on from here",
                           LIMIT_PEER_HOURS);
}

/* Until all is answered or something fails. */
static bool converse(struct pipeline *line)
{
    for (bool going = true; going && has_time(line) && send_requests(line);) {
        if (manifests_are_next(line))
            going = read_manifests(line);
        else if (batch_is_due(line))
            going = close_batch(line);
        else if (line->open.weight >= INGEST_WEIGHT)
            going = hand_over_all(line);
        else if (line->queue.answered < line->queue.sent)
            going = read_answer(line);
        else
            return true;
    }
    return false;
}

static bool recover(struct pipeline *line)
{
    struct visit *visit = line->visit;
    if (visit->failure)
        return false;
    bool at_manifests = manifests_are_next(line);
    enum redial_plan plan = redial_decide(&line->redial, &visit->peer);
    if (plan == REDIAL_GIVE_UP)
        return visit_fail(visit);
    if (plan == REDIAL_PASS_OVER && at_manifests) {
        line->wants.declined = true;
    } else if (plan == REDIAL_PASS_OVER) {
        leave_unhandled(line, &visit->peer.error);
        advance(line);
    }
    /* What has come is stored first: the peer may be long in answering again. */
    line->asking = false;
    line->queue.sent = line->queue.answered;
    if (!hand_over_all(line))
        return false;
    if (!visit_redial(visit))
        return visit_fail(visit);
    /* One request alone, so that another break is known to be that one's doing. */
    line->window = 1;
    wants_rewind(&line->wants);
    if (at_manifests)
        ask(line, true);
    return true;
}

void pipeline_init(struct pipeline *line, struct visit *visit, struct msgid_list *ids)
{
    *line = (struct pipeline){
        .visit = visit,
        .queue = {.visit = visit, .ids = ids},
        .wants = {.source = visit->source, .peer = &visit->peer},
        .intake = {.source = visit->source, .retry_refused = visit->pull->options.retry_refused},
        .began = clock_ticks(),
        .window = FIRST_WINDOW};
}

void pipeline_free(struct pipeline *line)
{
    wants_free(&line->wants);
    buf_free(&line->raw);
    free(line->gone.items);
}

bool pipeline_run(struct pipeline *line)
{
    ask(line, true);
    while (!converse(line) && recover(line))
        continue;
    batch_take(&line->parked, &line->open);
    if (line->parked.count)
        intake_add(&line->intake, &line->parked, pipeline_mode(line));
    return (intake_finish(&line->intake, pipeline_mode(line)) || fail_here(line)) &&
           !line->visit->failure;
}
