#include "pull/inbox.h"

#include "article/canonical.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/parallel.h"

enum {
    BATCH_MESSAGES = 256,    /* asked for at once, and committed together */
    TRANSPORT_OCTETS = 4096, /* the Path and Xref that a node adds */
    ROW_OCTETS = 1024,
};

#define NETWORK_BEGAN INT64_C(1577836800) /* no earlier than 2020 */

struct fetched {
    struct msgid id;
    struct buf raw; /* emptied unless it is a message to this inbox */
};

struct fetching {
    struct inbox_visit *visit;
    struct group_id inbox;
    struct address_text address; /* the name of the peer's cursor */
    struct peer peer;
    struct error *error;
    struct msgid_list ids;
    struct fetched batch[BATCH_MESSAGES];
    size_t count;
    uint64_t octets; /* of this run */
};

static bool peer_failed(struct fetching *f)
{
    *f->error = f->peer.error;
    return false;
}

/* By whole hours, so that the time does not match that of the public pull's cursor. */
static bool find_since(struct fetching *f, int64_t *since)
{
    struct spool *spool = spool_open_to_read(f->visit->state_dir, f->error);
    if (!spool)
        return false;
    int64_t last = mail_value(spool, f->address.text);
    *since = f->visit->full || !last || last > f->peer.date ? NETWORK_BEGAN : last - HOUR;
    return spool_close(spool, f->error);
}

static bool move_cursor(struct fetching *f, int64_t since)
{
    int64_t hour = f->peer.date / HOUR * HOUR;
    if (hour == since + HOUR)
        return true;
    struct spool *spool = spool_open_to_write(f->visit->state_dir, ROW_OCTETS, f->error);
    if (spool)
        mail_set_value(spool, f->address.text, hour);
    return spool && spool_close(spool, f->error);
}

static bool is_signed_for(const struct fetching *f, struct span raw, struct article *article)
{
    if (!verdict_ok(article_parse(raw, article)) || !article->dated ||
        !span_is(article->group, f->inbox.text))
        return false;
    struct buf canonical = {0};
    canonical_add(&canonical, article);
    bool holds = verdict_ok(canonical_verify(article, buf_span(&canonical)));
    buf_free(&canonical);
    return holds;
}

/* raw stays empty if the article is too large to be one. */
static bool read_text(struct fetching *f, const char *step, struct buf *raw)
{
    if (peer_read_block(&f->peer, step, ARTICLE_MAX + TRANSPORT_OCTETS, raw) == PEER_READ_FAILED)
        return false;
    article_strip_transport(raw);
    return peer_keeps_pace(&f->peer, step);
}

static bool read_article(struct fetching *f, struct buf *raw)
{
    struct reply reply;
    if (!peer_read_reply(&f->peer, "ARTICLE", &reply))
        return false;
    if (reply.code != 220)
        return reply.code == 430 || peer_unexpected(&f->peer, "ARTICLE", &reply);
    return read_text(f, "ARTICLE", raw);
}

static void note_manifest(struct fetching *f, struct span raw)
{
    struct article article;
    struct verdict verdict;
    if (!is_signed_for(f, raw, &article) || article.kind != KIND_MANIFEST ||
        !key_equal(&article.author, f->visit->owner))
        return;
    struct manifest *manifest = manifest_parse(&article, &verdict);
    if (manifest)
        f->visit->manifest = (struct mailbox_manifest){manifest->serial, manifest->expires};
    manifest_free(manifest);
}

/* The next push publishes the inbox anew if the nodes have lost it. */
static bool read_manifest(struct fetching *f)
{
    static const char step[] = "XUN-MANIFESTS";
    struct reply reply;
    struct buf raw = {0};
    if (!peer_read_any_reply(&f->peer, step, &reply) ||
        (reply.code == 296 && !peer_read_reply(&f->peer, step, &reply)))
        return false;
    f->visit->has_answered = reply.code == 220 || reply.code == 411;
    bool read = reply.code != 220 || read_text(f, step, &raw);
    note_manifest(f, buf_span(&raw));
    buf_free(&raw);
    return read;
}

static bool list(struct fetching *f, int64_t since)
{
    struct clock_text time = clock_format_compact(since);
    peer_send(&f->peer, "NEWNEWS %s %.8s %s GMT", f->inbox.text, time.text, time.text + 8);
    if (f->peer.offer.manifests) {
        peer_send(&f->peer, "XUN-MANIFESTS");
        peer_send_block(&f->peer, span_of(f->inbox.text));
    }
    if (!peer_expect(&f->peer, "NEWNEWS", 230))
        return peer_failed(f);
    enum peer_read read;
    struct msgid id;
    for (struct span line; (read = peer_read_listing(&f->peer, "NEWNEWS", &line)) == PEER_READ;)
        if (msgid_parse(span_trim(line), &id))
            msgid_list_add(&f->ids, id);
    return (read == PEER_READ_END && (!f->peer.offer.manifests || read_manifest(f))) ||
           peer_failed(f);
}

/* Asks for the next messages that are not known here. */
static bool ask(struct fetching *f, size_t *next)
{
    struct spool *spool = spool_open_to_read(f->visit->state_dir, f->error);
    if (!spool)
        return false;
    struct mail known;
    for (f->count = 0; *next < f->ids.count && f->count < BATCH_MESSAGES; ++*next) {
        const struct msgid *id = &f->ids.items[*next];
        if (mail_find(spool, id, &known))
            continue;
        f->batch[f->count].id = *id;
        buf_truncate(&f->batch[f->count++].raw, 0);
        peer_send(&f->peer, "ARTICLE %s", msgid_format(id).text);
    }
    return spool_close(spool, f->error);
}

static void examine(void *context, size_t index)
{
    struct fetching *f = context;
    struct fetched *item = &f->batch[index];
    struct article article;
    if (!is_signed_for(f, buf_span(&item->raw), &article) || article.kind != KIND_ENCRYPTED ||
        !msgid_equal(&article.id, &item->id))
        buf_truncate(&item->raw, 0);
}

static bool store(struct fetching *f)
{
    size_t octets = 0, stored = 0;
    parallel_for(f->count, examine, f);
    for (size_t i = 0; i < f->count; i++)
        octets += f->batch[i].raw.len ? f->batch[i].raw.len + ROW_OCTETS : 0;
    if (!octets)
        return true;
    struct spool *spool = spool_open_to_write(f->visit->state_dir, octets, f->error);
    if (!spool)
        return false;
    struct mail known;
    for (const struct fetched *item = f->batch; item < f->batch + f->count; item++)
        if (item->raw.len && !mail_find(spool, &item->id, &known)) {
            mail_add(spool, &item->id, MAIL_RECEIVED, buf_span(&item->raw), clock_now());
            stored++;
        }
    if (!spool_close(spool, f->error))
        return false;
    f->visit->stored += stored;
    f->octets += octets;
    return true;
}

static bool fetch_listed(struct fetching *f)
{
    for (size_t next = 0; next < f->ids.count;) {
        if (f->octets > LIMIT_INBOX_OCTETS)
            return error_set(f->error, EX_TEMPFAIL,
                             "%d octets have come, which is the limit; the rest is left for the "
                             "next pull",
                             LIMIT_INBOX_OCTETS);
        if (!ask(f, &next))
            return false;
        size_t asked = f->count;
        for (f->count = 0; f->count < asked && read_article(f, &f->batch[f->count].raw);)
            f->count++;
        if (!store(f) || (f->count < asked && !peer_failed(f)))
            return false;
    }
    return true;
}

bool inbox_fetch(struct inbox_visit *visit, struct error *error)
{
    struct fetching *f = mem_alloc(1, sizeof *f);
    f->visit = visit;
    f->error = error;
    f->inbox = group_id_make("inbox", visit->owner);
    f->address = address_format(&visit->node->address);
    int64_t since = 0;
    bool done = (peer_open(&f->peer, visit->node, &(struct peer_options){0}) || peer_failed(f)) &&
                find_since(f, &since) && list(f, since) && fetch_listed(f) && move_cursor(f, since);
    peer_close(&f->peer);
    for (size_t i = 0; i < BATCH_MESSAGES; i++)
        buf_free(&f->batch[i].raw);
    free(f->ids.items);
    free(f);
    return done;
}
