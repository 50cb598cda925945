#include "push/parcel.h"

#include "article/build.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"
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

int parcel_postage(const struct sender *sender, int group_min_pow, int level)
{
    enum { UNPAYABLE = 1000 };
    int ours = sender->config->min_pow, peers = sender->courier.peer.offer.min_pow;
    return fees_postage(peers > UNPAYABLE ? UNPAYABLE
                        : peers > ours    ? peers
                                          : ours,
                        group_min_pow, level);
}

bool parcel_stamp(struct sender *sender, struct buf *raw, int bits, struct error *error)
{
    if (build_postage(buf_span(raw)) >= bits)
        return true;
    if (bits > LIMIT_POSTAGE_BITS)
        return error_set(error, EX_DATAERR, "it needs %d bits of postage, and the limit is %d",
                         bits, LIMIT_POSTAGE_BITS);
    if (bits > QUICK_BITS)
        courier_hang_up(&sender->courier);
    log_detail(sender->log, "minting %d bits of postage", bits);
    build_stamp(raw, bits);
    return true;
}

static bool is_fresh(const struct article *article, int64_t now)
{
    return now <= article->date + FRESH_FOR + CLOCK_SLACK;
}

static void add_peer_line(struct buf *out, const struct courier *courier)
{
    text_add_line(out, span_of(courier->node->name));
    buf_add_char(out, '\n');
}

static bool offered_elsewhere(const struct letter *letter, const struct courier *courier)
{
    struct buf here = {0};
    add_peer_line(&here, courier);
    bool elsewhere =
        letter->offered.len && !span_equal(buf_span(&letter->offered), buf_span(&here));
    buf_free(&here);
    return elsewhere;
}

/* An answer that never comes may have been "later", so until one does, the letter says that it was.
 * A node parks only what has References, and not what it refuses as too old. */
static bool offer_once(const struct parcel *parcel, struct answer *answer, struct error *error)
{
    struct courier *courier = &parcel->sender->courier;
    struct job *job = parcel->job;
    if (!job)
        return courier_offer(courier, buf_span(parcel->raw), answer, error);
    if (!courier_dial(courier, error))
        return false;
    struct article article;
    article_parse(buf_span(parcel->raw), &article);
    int64_t parked = job->letter.parked;
    size_t offered = job->letter.offered.len;
    if (!offered || offered_elsewhere(&job->letter, courier))
        add_peer_line(&job->letter.offered, courier);
    if (article.references.len && is_fresh(&article, courier_now(courier)))
        job->letter.parked = courier_now(courier);
    if (!outbox_save(job->sender->config->state_dir, job->item, &job->letter, error) ||
        !courier_offer(courier, article.raw, answer, error))
        return false;
    job->letter.parked = answer->reason == REASON_LATER ? courier_now(courier) : parked;
    if (answer->reason != REASON_LATER && answer->reason != REASON_NONE)
        buf_truncate(&job->letter.offered, offered);
    return true;
}

bool parcel_offer(const struct parcel *parcel, struct answer *answer, struct error *error)
{
    int most = parcel->sender->courier.peer.offer.max_size;
    if (most <= 0 || most > ARTICLE_MAX)
        most = ARTICLE_MAX;
    for (int round = 0, bits = parcel->bits;; round++) {
        if (!parcel_stamp(parcel->sender, parcel->raw, bits, error))
            return false;
        if (parcel->raw->len > (size_t)most)
            return error_set(error, EX_DATAERR, "it has %zu octets, and %s takes at most %d",
                             parcel->raw->len, parcel->sender->courier.node->name, most);
        if (!offer_once(parcel, answer, error))
            return false;
        if (answer->reason != REASON_POSTAGE || round == TOP_UPS)
            return true;
        int paid = build_postage(buf_span(parcel->raw));
        bits = answer->bits > paid ? answer->bits : paid + 2;
    }
}

/* A new Date makes a new article, so the old one must be sure to have come to nothing. */
static bool discard_if_dead(const struct parcel *parcel, struct error *error)
{
    struct courier *courier = &parcel->sender->courier;
    struct letter *letter = &parcel->job->letter;
    struct article article;
    bool held = false;
    article_parse(buf_span(parcel->raw), &article);
    /* The time is taken first: a parked article may be taken between the two. */
    int64_t now = courier_now(courier);
    if (!courier_holds(courier, article.message_id, &held, error))
        return false;
    if (held)
        return true;
    if (letter->parked && now <= letter->parked + PARKED_FOR)
        return error_set(
            error, EX_TEMPFAIL, "%s may still take an earlier offer; it can be signed anew in %s",
            courier->node->name, clock_format_duration(letter->parked + PARKED_FOR - now + 1).text);
    if (offered_elsewhere(letter, courier) && now <= article.date + SPREADS_WITHIN)
        return error_set(error, EX_TEMPFAIL,
                         "another peer than %s may have taken it; it can be signed anew in %s",
                         courier->node->name,
                         clock_format_duration(article.date + SPREADS_WITHIN - now + 1).text);
    buf_free(parcel->raw);
    buf_free(&letter->offered);
    letter->parked = 0;
    return true;
}

bool parcel_settle(const struct parcel *parcel, const struct answer *answer, struct error *error)
{
    if (answer->reason == REASON_NONE)
        return true;
    if (answer->reason == REASON_DATE)
        return discard_if_dead(parcel, error);
    bool passing =
        answer->reason == REASON_LATER || answer->reason == REASON_RATE || answer->lacks_chain;
    return error_set(error, passing ? EX_TEMPFAIL : EX_DATAERR, "%s answered \"%s\"",
                     parcel->sender->courier.node->name, answer->text);
}
