#include "pull/download.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/plural.h"
#include "nntp/wildmat.h"
#include "peer/gap.h"
#include "pull/peers.h"

enum { QUESTIONS_AHEAD = 256, FRUITLESS_CONNECTIONS = 3 };

/* What one peer is asked for. */
struct errand {
    struct download *download;
    const struct config_peer *node;
    struct wanted_blob **wanted;
    size_t count, answered;
    uint64_t octets, octets_answered;
    int64_t started; /* by clock_ticks */
    struct peer peer;
};

bool download_is_settled(const struct wanted_blob *wanted)
{
    return wanted->asked && (wanted->answer == BLOB_CAME || wanted->answer == BLOB_MISSTATED);
}

static void note_answer(struct errand *errand, enum blob_answer answer)
{
    struct wanted_blob *wanted = errand->wanted[errand->answered++];
    const struct log *log = errand->download->log;
    struct msgid_text article = msgid_format(&wanted->use.article);
    if (answer == BLOB_SPOILED)
        log_error(log, "%s: what it sent for a file of %s has the wrong hash, and was dropped",
                  errand->node->name, article.text);
    if (answer == BLOB_MISSTATED)
        log_notice(log, "%s gives a wrong length for a file, which was dropped", article.text);
    if (!wanted->asked || answer != BLOB_LACKING)
        wanted->answer = answer;
    wanted->asked = true;
    errand->octets_answered += wanted->use.blob.size;
}

static void show_progress(const struct errand *errand)
{
    double done = (double)errand->octets_answered, total = (double)errand->octets;
    double seconds = (double)(clock_ticks() - errand->started) / 1000;
    char *label = mem_printf("%zu of %s", errand->answered, plural(errand->count, "file").text);
    log_progress(errand->download->log, label, done, total,
                 done > 0 ? seconds / done * (total - done) : -1);
    free(label);
}

/* Goes on until all is answered or the connection fails.  False only if our disk does. */
static bool converse(struct errand *errand, struct error *error)
{
    const struct download *download = errand->download;
    int64_t deadline = errand->started + LIMIT_PEER_HOURS * HOUR * 1000;
    struct buf octets = {0};
    bool stored = true;
    for (size_t asked = errand->answered;
         stored && errand->answered < errand->count && clock_ticks() < deadline;) {
        show_progress(errand);
        while (asked < errand->count && asked < errand->answered + QUESTIONS_AHEAD)
            blobs_ask(&errand->peer, &errand->wanted[asked++]->use.blob.id);
        const struct blob *blob = &errand->wanted[errand->answered]->use.blob;
        enum blob_answer answer = blobs_read(&errand->peer, blob, &octets);
        if (answer == BLOB_NO_ANSWER)
            break;
        stored = answer != BLOB_CAME ||
                 budget_put(download->budget, download->part, &blob->id, buf_span(&octets), error);
        if (stored)
            note_answer(errand, answer);
    }
    buf_free(&octets);
    return stored;
}

static bool run_errand(struct errand *errand, struct error *error)
{
    const struct peer_options options = {0};
    struct peer *peer = &errand->peer;
    bool stored = true, again = true;
    for (int dials = 0, fruitless = 0; again; dials++) {
        size_t before = errand->answered;
        if (errand->download->part == STORE_PRIVATE)
            gap_leave(errand->node);
        bool opened = peer_open(peer, errand->node, &options);
        if (opened && peer->offer.max_blob)
            stored = converse(errand, error);
        peer_close(peer);
        if (!peer->failure)
            break;
        /* One blob that always breaks the connection must not keep the others from us. */
        bool stuck = opened && errand->answered == before;
        if (stuck)
            note_answer(errand, BLOB_NO_ANSWER);
        fruitless += stuck;
        again = opened && !peer->timed_out && errand->answered < errand->count &&
                fruitless < FRUITLESS_CONNECTIONS && dials < LIMIT_REDIALS;
        bool ordinary = again && !stuck && peer->failure == PEER_INTERRUPTED;
        (ordinary ? log_detail : log_error)(errand->download->log, "%s: %s", errand->node->name,
                                            peer->error.text);
        errand->download->unreached |= !again && errand->answered < errand->count;
    }
    return stored;
}

static bool is_asked_for_group(const struct errand *errand, const struct wanted_blob *wanted)
{
    return !wanted->group || wildmat_match(span_of(errand->node->groups), span_of(wanted->group)) ||
           (wanted->subscribed &&
            !peers_has_own_groups(errand->download->budget->config, errand->node));
}

bool download_run(struct download *download, struct error *error)
{
    struct wanted_blob **wanted = mem_alloc(download->count, sizeof(struct wanted_blob *));
    bool stored = true;
    for (size_t i = 0; stored && i < download->peer_count; i++) {
        struct errand errand = {download, download->peers[i], wanted, .started = clock_ticks()};
        for (struct wanted_blob *next = download->wanted; next < download->wanted + download->count;
             next++) {
            if (download_is_settled(next) || !is_asked_for_group(&errand, next))
                continue;
            wanted[errand.count++] = next;
            errand.octets += next->use.blob.size;
        }
        if (errand.count) {
            stored = run_errand(&errand, error);
            log_progress_end(download->log);
        }
    }
    free(wanted);
    return stored;
}
