/* The peer answers in the order of our requests.  An article goes through these stages here:
 *
 *   requested   its ID was taken from the share (share.h), and is in the ring of requests
 *   open        it has come, and is in the batch that is being filled
 *   parked      that batch is closed, and seems to lack manifests.  They are asked for behind the
 *               requests already sent, or are awaited from another peer.  Meanwhile the next batch
 *               fills
 *   delivered   it has been examined, and the share sees to its commit
 *
 * When the connection breaks, what has come is delivered, the unanswered requests go back to the
 * share, and we dial again (redial.h). */
#include "pull/pipeline.h"

#include "base/clock.h"
#include "base/limits.h"
#include "pull/sift.h"

enum {
    BATCH_ARTICLES = 1024,
    BATCH_OCTETS = 2 << 20, /* shared out among the peers, if there are more than two */
    BATCH_TICKS = 2000,
    FIRST_BATCH_TICKS = 600, /* the cores have nothing to do until the first chains have come */
};

static size_t on_their_way(const struct pipeline *line)
{
    return (size_t)(line->sent - line->answered);
}

static const struct pipeline_request *next_request(const struct pipeline *line)
{
    return &line->requests[line->answered % WINDOW_MOST];
}

/* How many more may be asked for under --max-articles. */
static uint64_t allowance(const struct pipeline *line)
{
    return (uint64_t)line->visit->pull->options.max_articles - line->received - on_their_way(line);
}

static void send_request(struct pipeline *line, struct msgid id)
{
    struct peer *peer = &line->visit->peer;
    line->requests[line->sent % WINDOW_MOST] = (struct pipeline_request){
        .id = id, .ahead = on_their_way(line), .sent_at = peer_waited(peer)};
    line->sent++;
    request_article(peer, &id);
}

static bool send_requests(struct pipeline *line)
{
    size_t window = window_size(&line->window);
    /* In bursts, so that each write carries many. */
    if (on_their_way(line) + window / 16 >= window)
        return true;
    if (line->listed && !sift_into_queue(line->visit, line->listed, line->fetcher))
        return false;
    struct msgid ids[WINDOW_MOST];
    size_t room = window - on_their_way(line);
    size_t count =
        share_take(line->fetcher, ids, room < allowance(line) ? room : (size_t)allowance(line));
    for (size_t i = 0; i < count; i++)
        send_request(line, ids[i]);
    peer_flush(&line->visit->peer);
    return true;
}

/* Passes on the answer to the next request.  False if another peer has made it needless. */
static bool note_answer(struct pipeline *line, enum share_answer answer)
{
    bool needed = share_answer(line->fetcher, &next_request(line)->id, answer);
    line->answered++;
    return needed;
}

static void note_withheld(struct pipeline *line, const struct error *why)
{
    if (note_answer(line, SHARE_WITHHELD) && !line->trouble.status)
        line->trouble = *why;
}

static void note_article(struct pipeline *line, const struct msgid *id, bool too_large)
{
    window_note_octets(&line->window, line->raw.len);
    line->received++;
    if (!note_answer(line, SHARE_CAME))
        return;
    struct candidate *candidate = candidate_new(id, buf_span(&line->raw));
    if (too_large)
        candidate->verdict = verdict_refuse(REASON_SIZE, "it is larger than 65,536 octets");
    if (!line->open.count)
        line->open_since = clock_ticks();
    batch_add(&line->open, candidate);
}

static void note_gone(struct pipeline *line, const struct msgid *id)
{
    if (!note_answer(line, SHARE_GONE))
        return;
    if (line->listed)
        line->visit->gone++;
    else
        msgid_list_add(&line->gone, *id);
}

static bool read_answer(struct pipeline *line)
{
    struct peer *peer = &line->visit->peer;
    struct pipeline_request request = *next_request(line);
    struct reply reply;
    struct peer quoted = {0}; /* the conversation goes on, so the words are put together here */
    enum request_answer answer = request_read(peer, "ARTICLE", &line->raw, &reply);
    if (answer == REQUEST_FAILED)
        return false;
    if (answer == REQUEST_LACKING)
        note_gone(line, &request.id);
    else if (answer != REQUEST_WITHHELD)
        note_article(line, &request.id, answer == REQUEST_TOO_LARGE);
    else if (!peer_unexpected(&quoted, "ARTICLE", &reply))
        note_withheld(line, &quoted.error);
    window_note_answer(&line->window, peer_waited(peer) - request.sent_at, request.ahead);
    redial_note_progress(&line->redial);
    return true;
}

static bool deliver(struct pipeline *line, struct batch *batch)
{
    struct visit *visit = line->visit;
    struct error error;
    bool delivered =
        ingest_examine(visit->source, batch, visit->pull->options.retry_refused, &error) &&
        share_deliver(line->fetcher, batch, &error);
    batch_free(batch);
    return delivered || visit_fail_here(visit, &error);
}

/* Without waiting for manifests: what lacks one is deferred until it comes. */
static bool deliver_all(struct pipeline *line)
{
    batch_take(&line->parked, &line->open);
    line->wants.claimed_count = 0;
    return !line->parked.count || deliver(line, &line->parked);
}

static void ask_for_manifests(struct pipeline *line, bool last_round)
{
    line->asking = wants_ask(&line->wants, last_round);
    line->manifests_at = line->sent;
    if (!line->asking)
        share_end_round(line->fetcher);
}

static bool manifests_are_next(const struct pipeline *line)
{
    return line->asking && line->answered == line->manifests_at;
}

/* The manifests are delivered first, and then the batch that waited for them, unless it awaits
 * those of other peers too. */
static bool read_manifests(struct pipeline *line)
{
    struct batch batch = {0};
    if (!wants_read(&line->wants, &batch)) {
        batch_free(&batch);
        return false;
    }
    line->asking = false;
    redial_note_progress(&line->redial);
    if (!line->wants.claimed_count)
        batch_take(&batch, &line->parked);
    bool delivered = deliver(line, &batch);
    share_end_round(line->fetcher);
    return delivered;
}

static bool parked_is_due(struct pipeline *line)
{
    return line->parked.count && !line->asking && !wants_await_others(&line->wants);
}

/* First asks for what the other peers have failed to bring. */
static bool deliver_parked(struct pipeline *line)
{
    ask_for_manifests(line, false);
    return line->asking || deliver(line, &line->parked);
}

static bool close_batch(struct pipeline *line)
{
    struct error error;
    if (!wants_add_lacked(&line->wants, &line->open, &error))
        return visit_fail_here(line->visit, &error);
    batch_take(&line->parked, &line->open);
    ask_for_manifests(line, false);
    return line->asking || line->wants.claimed_count || deliver(line, &line->parked);
}

static size_t own_part(const struct pipeline *line, size_t for_each_of_two)
{
    size_t peers = share_peers(line->visit->share);
    return peers > 2 ? for_each_of_two * 2 / peers : for_each_of_two;
}

static bool batch_is_due(const struct pipeline *line)
{
    const struct batch *open = &line->open;
    int64_t patience = line->received == open->count ? FIRST_BATCH_TICKS : BATCH_TICKS;
    return open->count && !line->asking && !line->parked.count &&
           (open->count >= BATCH_ARTICLES || open->octets >= own_part(line, BATCH_OCTETS) ||
            open->weight >= INGEST_WEIGHT || !on_their_way(line) ||
            clock_ticks() - line->open_since >= patience);
}

/* A peer that is never done would keep every later run from starting. */
static bool has_time(struct pipeline *line)
{
    return clock_ticks() - line->began < LIMIT_PEER_HOURS * HOUR * 1000 ||
           visit_leave_off(line->visit,
                           "ARTICLE: not done after %d hours; the next pull goes on from here",
                           LIMIT_PEER_HOURS);
}

static bool wait_for_others(struct pipeline *line, bool *done)
{
    struct error error;
    *done = !allowance(line);
    return *done || share_wait(line->fetcher, done, &error) || visit_fail_here(line->visit, &error);
}

/* Until every ID is settled, or something fails. */
static bool converse(struct pipeline *line)
{
    bool done = false;
    for (bool going = true; going && !done && has_time(line) && send_requests(line);) {
        if (manifests_are_next(line))
            going = read_manifests(line);
        else if (parked_is_due(line))
            going = deliver_parked(line);
        else if (batch_is_due(line))
            going = close_batch(line);
        else if (line->open.weight >= own_part(line, INGEST_WEIGHT))
            going = deliver_all(line);
        else if (on_their_way(line))
            going = read_answer(line);
        else
            going = wait_for_others(line, &done);
    }
    return done && !line->visit->failure;
}

static void give_back_requests(struct pipeline *line)
{
    while (on_their_way(line))
        note_answer(line, SHARE_NONE);
    line->asking = false;
    wants_rewind(&line->wants);
    share_end_round(line->fetcher);
}

/* After the connection has failed.  True if there is a new one to go on with. */
static bool recover(struct pipeline *line)
{
    struct visit *visit = line->visit;
    if (visit->failure)
        return false;
    if (*share_overtaken(line->fetcher)) {
        give_back_requests(line);
        wants_drop(&line->wants);
        peer_close(&visit->peer);
        return false;
    }
    bool at_manifests = manifests_are_next(line), suspect = false;
    struct msgid suspect_id = next_request(line)->id;
    enum redial_plan plan = redial_decide(&line->redial, &visit->peer);
    if (plan == REDIAL_GIVE_UP)
        return visit_fail(visit);
    if (at_manifests) {
        line->wants.declined = line->wants.declined || plan == REDIAL_PASS_OVER;
    } else if (plan == REDIAL_PASS_OVER) {
        note_withheld(line, &visit->peer.error);
    } else {
        suspect = true;
        line->answered++;
    }
    give_back_requests(line);
    /* What has come is stored first: the peer may be long in answering again. */
    if (!deliver_all(line))
        return false;
    if (!visit_redial(visit))
        return visit_fail(visit);
    peer_give_up_when(&visit->peer, share_overtaken(line->fetcher));
    /* One request alone, so that another break is known to be that one's doing. */
    line->window.size = 1;
    if (suspect)
        send_request(line, suspect_id);
    if (at_manifests)
        ask_for_manifests(line, true);
    return true;
}

static void begin(struct pipeline *line, struct backlog *listed)
{
    struct commit_mode mode = visit_commit_mode(line->visit);
    mode.counted_before = !listed;
    line->listed = listed;
    share_begin(line->fetcher, mode);
}

static bool run(struct pipeline *line, struct share_counts *counts)
{
    struct visit *visit = line->visit;
    struct error error;
    peer_give_up_when(&visit->peer, share_overtaken(line->fetcher));
    ask_for_manifests(line, true);
    while (!converse(line) && recover(line))
        continue;
    deliver_all(line);
    if (!share_finish(line->fetcher, counts, &error))
        visit_fail_here(visit, &error);
    visit->unhandled += counts->withheld;
    return !visit->failure;
}

bool pipeline_fetch(struct pipeline *line, struct backlog *listed)
{
    struct visit *visit = line->visit;
    struct share_counts counts;
    begin(line, listed);
    share_add(line->fetcher, NULL, 0, !listed->count);
    bool fetched = run(line, &counts) && sift_count(visit, listed, &counts.left);
    visit->fetched += counts.fetched;
    visit->known += counts.by_others;
    visit->limited = fetched && counts.left;
    return fetched;
}

bool pipeline_refetch(struct pipeline *line, const struct msgid_list *ids)
{
    struct share_counts counts;
    begin(line, NULL);
    progress_add(&line->visit->pull->progress, (int64_t)ids->count, 0);
    share_add(line->fetcher, ids->items, ids->count, true);
    bool fetched = run(line, &counts);
    line->visit->refetched += counts.fetched;
    return fetched;
}

struct pipeline *pipeline_new(struct visit *visit)
{
    struct pipeline *line = mem_alloc(1, sizeof *line);
    line->visit = visit;
    line->wants.visit = visit;
    line->began = clock_ticks();
    line->window = window_make(visit->peer.round_trip, share_has_others(visit->share));
    window_note_listing(&line->window, visit->listed, visit->listing_took);
    line->fetcher = share_join(visit->share, visit->source, window_patience(&line->window));
    line->wants.fetcher = line->fetcher;
    return line;
}

void pipeline_free(struct pipeline *line)
{
    wants_free(&line->wants);
    buf_free(&line->raw);
    free(line->gone.items);
    free(line);
}
