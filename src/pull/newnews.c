#include "pull/newnews.h"

#include "base/clock.h"
#include "nntp/wildmat.h"
#include "pull/feeds.h"

enum { TRIES = 3 };

bool newnews_read_feeds(struct visit *visit, size_t feeds, struct backlog *ids)
{
    bool read = true;
    for (; read && feeds; feeds--) {
        struct msgid_list state = {0};
        read = feeds_read(&visit->peer, &state) && visit_want(visit, &state, ids);
        free(state.items);
    }
    return read;
}

static bool read_piece(struct visit *visit, struct backlog *ids)
{
    struct peer *peer = &visit->peer;
    if (!peer_expect(peer, "NEWNEWS", 230))
        return false;
    enum peer_read read;
    for (struct span line; (read = peer_read_listing(peer, "NEWNEWS", &line)) == PEER_READ;) {
        struct msgid id;
        struct error error;
        if (!msgid_parse(span_trim(line), &id))
            visit->junk++;
        else if (!backlog_add(ids, id, &error))
            return visit_fail_here(visit, &error);
    }
    return read == PEER_READ_END;
}

static bool list_once(struct visit *visit, int64_t since, struct backlog *ids)
{
    struct peer *peer = &visit->peer;
    const char *wildmat = visit->node.groups;
    struct clock_text time = clock_format_compact(since);
    struct buf piece = {0};
    backlog_free(ids);
    visit->junk = 0;
    int64_t asked_at = peer_waited(peer);
    /* The state of feeds is asked for when that of other groups is listed, and goes first too. */
    size_t feeds = peer->date - since >= DAY ? feeds_ask(peer, wildmat) : 0, pieces = 0;
    for (struct span rest = span_of(wildmat);
         wildmat_next_piece(&rest, WILDMAT_NEWNEWS_OCTETS, &piece); pieces++)
        peer_send(peer, "NEWNEWS %s %.8s %s GMT", buf_text(&piece), time.text, time.text + 8);
    buf_free(&piece);
    if (!peer_finish_resuming(peer))
        return false;
    if (!newnews_read_feeds(visit, feeds, ids))
        return false;
    for (; pieces; pieces--)
        if (!read_piece(visit, ids))
            return false;
    visit->listing_took = peer_waited(peer) - asked_at;
    return true;
}

bool newnews_list(struct visit *visit, int64_t since, struct backlog *ids)
{
    for (int tries = 1; !list_once(visit, since, ids); tries++)
        if (tries == TRIES || visit->peer.failure != PEER_INTERRUPTED || visit->peer.timed_out ||
            !visit_redial(visit))
            return visit_fail(visit);
    struct error error;
    if (!backlog_close(ids, &error))
        return visit_fail_here(visit, &error);
    visit->listed = ids->count + ids->repeats;
    visit->known = ids->repeats;
    return true;
}
