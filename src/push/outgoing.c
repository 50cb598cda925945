#include "push/outgoing.h"

#include "article/build.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"
#include "push/upload.h"
#include "rules/fees.h"

enum {
    QUICK_BITS = 20, /* minted in less time than a round trip through Tor */
    TOP_UPS = 3,     /* a node names a floor first, and then the price */
};

/* Nodes from 0.6 on refuse a POST that is older than this. */
#define FRESH_FOR HOUR

/* A node keeps a comment that came before its thread for this long, and may yet take it. */
#define PARKED_FOR HOUR

/* What another peer took has reached this one by then, if it ever will. */
#define SPREADS_WITHIN (7 * DAY)

#define CLOCK_SLACK (5 * MINUTE)

int outgoing_postage(const struct sender *sender, int group_min_pow, int level)
{
    enum { UNPAYABLE = 1000 };
    int ours = sender->config->min_pow, peers = sender->upstream.peer.offer.min_pow;
    return fees_postage(peers > UNPAYABLE ? UNPAYABLE
                        : peers > ours    ? peers
                                          : ours,
                        group_min_pow, level);
}

enum send_result outgoing_stamp(struct sender *sender, struct buf *raw, int bits,
                                struct error *error)
{
    if (build_postage(buf_span(raw)) >= bits)
        return SEND_OK;
    /* What files add is the user's own choice, and no demand of a node's. */
    int most = LIMIT_POSTAGE_BITS + upload_extra_bits(buf_span(raw));
    if (bits > most)
        return SEND_REFUSED(error, "it needs %d bits of postage, and the limit is %d", bits, most);
    if (bits > QUICK_BITS)
        upstream_hang_up(&sender->upstream);
    log_detail(sender->log, "minting %d bits of postage", bits);
    build_stamp(raw, bits);
    return SEND_OK;
}

/* Reads an article that we have signed.  A fault in it is ours, and refuses no draft. */
static bool read_own(const struct buf *raw, struct article *article, struct error *error)
{
    struct verdict verdict = article_parse(buf_span(raw), article);
    return verdict_ok(verdict) ||
           error_set(error, EX_SOFTWARE, "cannot read the signed article: %s", verdict.detail);
}

static bool is_fresh(const struct article *article, int64_t now)
{
    return now <= article->date + FRESH_FOR + CLOCK_SLACK;
}

static void add_peer_line(struct buf *out, const struct upstream *upstream)
{
    text_add_line(out, span_of(upstream->node->name));
    buf_add_char(out, '\n');
}

static bool offered_elsewhere(const struct queued *queued, const struct upstream *upstream)
{
    struct buf here = {0};
    add_peer_line(&here, upstream);
    bool elsewhere =
        queued->offered.len && !span_equal(buf_span(&queued->offered), buf_span(&here));
    buf_free(&here);
    return elsewhere;
}

/* The draft is saved first with the worst that may come of the offer, in case no answer arrives:
 * this peer may have taken the article, or parked it.  (A node parks only a fresh article with
 * References.)  An answer then takes back what did not happen. */
static bool offer_once(const struct outgoing *outgoing, struct answer *answer, struct error *error)
{
    struct upstream *upstream = &outgoing->sender->upstream;
    struct job *job = outgoing->job;
    if (!job)
        return upstream_offer(upstream, buf_span(outgoing->raw), answer, error);
    struct article article;
    if (!upstream_dial(upstream, error) || !read_own(outgoing->raw, &article, error))
        return false;
    int64_t parked = job->queued.parked;
    size_t offered = job->queued.offered.len;
    if (!offered || offered_elsewhere(&job->queued, upstream))
        add_peer_line(&job->queued.offered, upstream);
    if (article.references.len && is_fresh(&article, upstream_now(upstream)))
        job->queued.parked = upstream_now(upstream);
    if (!outbox_save(job->sender->config->state_dir, job->item, &job->queued, error) ||
        !upstream_offer(upstream, article.raw, answer, error))
        return false;
    job->queued.parked = answer->reason == REASON_LATER ? upstream_now(upstream) : parked;
    if (answer->reason != REASON_LATER && answer->reason != REASON_NONE)
        buf_truncate(&job->queued.offered, offered);
    return true;
}

/* Another node may take the files that this one has refused. */
static enum send_result note_files(const struct outgoing *outgoing, enum send_result result)
{
    if (outgoing->job && result == SEND_REFUSE)
        outgoing->job->files_refused = true;
    return result;
}

enum send_result outgoing_offer(const struct outgoing *outgoing, struct answer *answer,
                                struct error *error)
{
    int most = outgoing->sender->upstream.peer.offer.max_size;
    if (most <= 0 || most > ARTICLE_MAX)
        most = ARTICLE_MAX;
    enum send_result result = upload_check_policy(outgoing->sender, buf_span(outgoing->raw), error);
    if (result != SEND_OK)
        return note_files(outgoing, result);
    int bits = outgoing->bits + upload_extra_bits(buf_span(outgoing->raw));
    for (int round = 0;; round++) {
        result = outgoing_stamp(outgoing->sender, outgoing->raw, bits, error);
        if (result != SEND_OK)
            return result;
        if (outgoing->raw->len > (size_t)most)
            return SEND_REFUSED(error, "it has %zu octets, and %s takes at most %d",
                                outgoing->raw->len, outgoing->sender->upstream.node->name, most);
        result = upload_stage(outgoing->sender, buf_span(outgoing->raw), error);
        if (result != SEND_OK)
            return note_files(outgoing, result);
        if (!offer_once(outgoing, answer, error))
            return SEND_STOP;
        if (answer->reason != REASON_POSTAGE || round == TOP_UPS)
            return SEND_OK;
        int paid = build_postage(buf_span(outgoing->raw));
        bits = answer->bits > paid ? answer->bits : paid + 2;
    }
}

/* A new Date makes a new article, so the old one must be sure to have come to nothing. */
static enum send_result check_dead(const struct outgoing *outgoing, struct error *error)
{
    struct upstream *upstream = &outgoing->sender->upstream;
    struct queued *queued = &outgoing->job->queued;
    struct article article;
    bool held = false;
    /* The time is taken first: a parked article may be taken between the two. */
    int64_t now = upstream_now(upstream);
    if (!read_own(outgoing->raw, &article, error) ||
        !upstream_holds(upstream, article.message_id, &held, error))
        return SEND_STOP;
    if (held)
        return SEND_OK;
    if (queued->parked && now <= queued->parked + PARKED_FOR)
        return SEND_WAITING(error,
                            "%s may still take an earlier offer; it can be signed anew in %s",
                            upstream->node->name,
                            clock_format_duration(queued->parked + PARKED_FOR - now + 1).text);
    if (offered_elsewhere(queued, upstream) && now <= article.date + SPREADS_WITHIN)
        return SEND_WAITING(error,
                            "another peer than %s may have taken it; it can be signed anew in %s",
                            upstream->node->name,
                            clock_format_duration(article.date + SPREADS_WITHIN - now + 1).text);
    return SEND_REMAKE;
}

void outgoing_drop(struct queued *queued, struct buf *raw)
{
    buf_free(raw);
    buf_free(&queued->offered);
    queued->parked = 0;
}

/* Quotas are counted by the day in UTC.  Until that ends, sending the files again is in vain. */
enum send_result outgoing_check_quota(const struct job *job, struct error *error)
{
    int64_t refused = job->queued.over_quota, now = upstream_now(&job->sender->upstream);
    int64_t next_day = refused / DAY * DAY + DAY + CLOCK_SLACK;
    if (now < refused || now >= next_day)
        return SEND_OK;
    return SEND_WAITING(error, "the peer's daily quota of files is used up; it goes after %s UTC",
                        clock_format_brief(next_day).text);
}

enum send_result outgoing_settle(const struct outgoing *outgoing, const struct answer *answer,
                                 struct error *error)
{
    const char *peer = outgoing->sender->upstream.node->name;
    if (answer->reason == REASON_NONE)
        return SEND_OK;
    if (answer->reason == REASON_DATE)
        return check_dead(outgoing, error);
    if (answer->over_quota) {
        outgoing->job->queued.over_quota = upstream_now(&outgoing->sender->upstream);
        return outgoing_check_quota(outgoing->job, error);
    }
    if (answer->reason == REASON_LATER || answer->reason == REASON_RATE || answer->lacks_chain)
        return SEND_WAITING(error, "%s answered \"%s\"", peer, answer->text);
    outgoing->job->group_refused = answer->reason == REASON_GROUP;
    return SEND_REFUSED(error, "%s answered \"%s\"", peer, answer->text);
}
