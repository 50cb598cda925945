#include "pull/watch.h"

#include "base/clock.h"
#include "nntp/wildmat.h"

#include <sodium.h>

#define STEP "XUN-WATCH"

enum { WATCHING = 290, ANNOUNCED = 291, STILL_THERE = 293 };

enum {
    /* Nodes lose announcements when many come at once, and close a connection that has been idle
     * for ten minutes.  So we pull this often unasked. */
    QUIET_TICKS = 5 * MINUTE * 1000,
    DEAD_TICKS = 11 * MINUTE * 1000, /* a node says "still there" after five quiet minutes */
    STEADY_TICKS = MINUTE * 1000,    /* a watch that has lasted this long was a success */
    EXPIRY_TICKS = HOUR * 1000,
    FIRST_PAUSE_TICKS = 250,
    LONGEST_PAUSE_TICKS = 2 * MINUTE * 1000,
    LINES_PER_PULL = 10000, /* so that an endless stream of them cannot put the pull off */
};

struct watch {
    const struct config *config;
    const struct log *log;
    struct pull_options options;
    struct pull_series series;
    int64_t expired_at; /* ticks */
    int64_t pause;      /* before the next connection */
    int status;         /* not EX_OK once the watch must end */
};

/* A random time near *pause, so that leaves do not all come back at once.  Doubles *pause. */
static int64_t take_pause(int64_t *pause)
{
    int64_t half = *pause / 2;
    *pause = *pause < LONGEST_PAUSE_TICKS / 2 ? *pause * 2 : LONGEST_PAUSE_TICKS;
    return half + randombytes_uniform((uint32_t)half);
}

/* Pulls from that node, or with NULL from all, and says whether it went well. */
static bool pull_from(struct watch *watch, const struct config_peer *node)
{
    watch->series.only = node;
    watch->series.expires = !node || clock_ticks() - watch->expired_at >= EXPIRY_TICKS;
    if (watch->series.expires)
        watch->expired_at = clock_ticks();
    int status = log_finish(watch->log, pull_run(watch->config, watch->log, &watch->options));
    mem_give_back();
    watch->options.full = watch->options.retry_refused = false;
    /* A listed node with the wrong key is replaced by another. */
    if (status != EX_TEMPFAIL && status != EX_PROTOCOL &&
        (status != EX_NOPERM || watch->config->peer_count))
        watch->status = status;
    return status == EX_OK;
}

/* Reads the lines that have come, and sets *news if any announces an article. */
static bool read_lines(struct peer *peer, bool *news)
{
    struct reply reply;
    for (int lines = 0; lines < LINES_PER_PULL && (!lines || peer_await(peer, 0)); lines++) {
        if (!peer_read_reply(peer, STEP, &reply))
            return false;
        if (reply.code != ANNOUNCED && reply.code != STILL_THERE)
            return peer_unexpected(peer, STEP, &reply);
        *news = *news || reply.code == ANNOUNCED;
    }
    return true;
}

/* Until the connection fails, or the watch must end.  The first pull is at once: it brings what
 * came while nobody was watching. */
static void follow(struct watch *watch, const struct config_peer *node, struct peer *peer)
{
    int64_t began = clock_ticks(), heard_at = began, retry = FIRST_PAUSE_TICKS;
    for (int64_t due_at = began; !watch->status && !peer->failure;) {
        bool news = false;
        int64_t left = due_at - clock_ticks();
        bool heard = left > 0 && peer_await(peer, left);
        if (heard && read_lines(peer, &news))
            heard_at = clock_ticks();
        if (news || heard_at - began >= STEADY_TICKS)
            watch->pause = FIRST_PAUSE_TICKS;
        if (news || !heard) {
            bool pulled = pull_from(watch, node);
            retry = pulled ? FIRST_PAUSE_TICKS : retry;
            due_at = clock_ticks() + (pulled ? QUIET_TICKS : take_pause(&retry));
        }
        if (!peer->failure && clock_ticks() - heard_at > DEAD_TICKS && !peer_await(peer, 0))
            peer_fail(peer, PEER_INTERRUPTED, STEP ": the peer has fallen silent");
    }
}

enum attempt { ATTEMPT_WATCHED, ATTEMPT_FAILED, ATTEMPT_DECLINED };

static enum attempt begin(struct peer *peer, const struct config_peer *node)
{
    struct reply reply;
    if (!peer_open(peer, node, &(struct peer_options){0}))
        return ATTEMPT_FAILED;
    /* The command takes one wildmat, and needless hints do no harm. */
    peer_send(peer, STEP " %s", strlen(node->groups) > WILDMAT_NEWNEWS_OCTETS ? "*" : node->groups);
    if (!peer_read_reply(peer, STEP, &reply))
        return ATTEMPT_FAILED;
    if (reply.code == WATCHING)
        return ATTEMPT_WATCHED;
    peer_unexpected(peer, STEP, &reply);
    return reply.code >= 500 ? ATTEMPT_DECLINED : ATTEMPT_FAILED;
}

static enum attempt watch_node(struct watch *watch, const struct config_peer *node)
{
    struct peer peer;
    enum attempt attempt = begin(&peer, node);
    if (attempt == ATTEMPT_WATCHED) {
        log_detail(watch->log, "%s: watching", node->name);
        follow(watch, node, &peer);
    }
    if (peer.failure)
        log_notice(watch->log, "%s: %s", node->name, peer.error.text);
    peer_close(&peer);
    peer_close(&watch->series.connection);
    return attempt;
}

/* Watches the first peer that lets us, for as long as that lasts.  False if none did. */
static bool watch_any(struct watch *watch)
{
    const struct peer_list *peers = &watch->series.peers;
    size_t declined = 0;
    for (size_t i = 0; i < peers->count; i++) {
        enum attempt attempt = watch_node(watch, &peers->items[i]);
        if (attempt == ATTEMPT_WATCHED)
            return true;
        declined += attempt == ATTEMPT_DECLINED;
    }
    if (declined && declined == peers->count) {
        log_error(watch->log, "no peer offers " STEP "; pull by a timer instead");
        watch->status = EX_PROTOCOL;
    }
    return false;
}

int watch_run(const struct config *config, const struct log *log,
              const struct pull_options *options)
{
    struct watch watch = {config, log, *options, .pause = FIRST_PAUSE_TICKS};
    struct error error;
    watch.options.series = &watch.series;
    if (!pull_unlock_node_key(config, &watch.series.node_key, &watch.series.has_node_key, &error))
        return log_failure(log, &error);
    /* A pull from all peers also chooses other listed nodes, if ours have gone. */
    for (bool watched = false; !watch.status;) {
        if (!watched)
            pull_from(&watch, NULL);
        watched = !watch.status && watch_any(&watch);
        if (!watch.status)
            clock_sleep(take_pause(&watch.pause));
    }
    peer_list_free(&watch.series.peers);
    key_pair_wipe(&watch.series.node_key);
    return watch.status;
}
