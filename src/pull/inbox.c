#include "pull/inbox.h"

#include "base/clock.h"
#include "base/limits.h"
#include "ingest/batch.h"
#include "peer/request.h"

/* So many messages are asked for at once, and committed together. */
enum { BATCH_MESSAGES = 256, ROW_OCTETS = 1024 };

#define LISTED_ALL "listed all at "

#define NETWORK_BEGAN INT64_C(1577836800) /* no earlier than 2020 */

struct fetching {
    struct inbox_visit *visit;
    struct group_id inbox;
    struct address_text address; /* the name of the peer's cursor */
    struct peer peer;
    struct error *error;
    struct msgid_list ids;
    struct buf raw;  /* the last answer */
    uint64_t octets; /* of this run */
};

static bool peer_failed(struct fetching *f)
{
    *f->error = f->peer.error;
    return false;
}

/* Two times are kept for each peer: how far its listing has been handled, and when it last listed
 * all that it has.  They are whole hours, so that they do not match the public pull's cursor.
 *
 * A time from a clock that was fast would hide the letters that arrive before it.  So we go by the
 * slower of the two clocks, and list everything once a day. */
struct inbox_cursor {
    int64_t handled, listed_all;
};

static bool read_cursor(struct fetching *f, struct inbox_cursor *cursor)
{
    struct spool *spool = spool_open_to_read(f->visit->state_dir, f->error);
    if (!spool)
        return false;
    char *name = mem_printf(LISTED_ALL "%s", f->address.text);
    *cursor = (struct inbox_cursor){mail_value(spool, f->address.text), mail_value(spool, name)};
    free(name);
    return spool_close(spool, f->error);
}

static bool write_cursor(struct fetching *f, struct inbox_cursor cursor)
{
    struct spool *spool = spool_open_to_write(f->visit->state_dir, ROW_OCTETS, f->error);
    if (!spool)
        return false;
    char *name = mem_printf(LISTED_ALL "%s", f->address.text);
    mail_set_value(spool, f->address.text, cursor.handled);
    mail_set_value(spool, name, cursor.listed_all);
    free(name);
    return spool_close(spool, f->error);
}

static bool is_for_inbox(const struct fetching *f, const struct candidate *examined,
                         enum article_kind kind)
{
    return verdict_ok(examined->verdict) && examined->article.dated &&
           examined->article.kind == kind && span_is(examined->article.group, f->inbox.text);
}

/* The next push publishes the inbox anew if the nodes have lost it. */
static bool read_manifest(struct fetching *f)
{
    size_t answers;
    if (request_read_count(&f->peer, 1, &answers) && answers)
        f->visit->has_answered =
            request_read(&f->peer, "XUN-MANIFESTS", &f->raw, &(struct reply){0}) < REQUEST_WITHHELD;
    struct candidate *came = candidate_new(NULL, buf_span(&f->raw));
    candidate_examine(came, false);
    if (came->manifest && is_for_inbox(f, came, KIND_MANIFEST) &&
        key_equal(&came->article.author, f->visit->owner))
        f->visit->manifest = mailbox_manifest_of(came->manifest);
    candidate_free(came);
    return !f->peer.failure;
}

static bool list(struct fetching *f, int64_t since)
{
    struct clock_text time = clock_format_compact(since);
    peer_send(&f->peer, "NEWNEWS %s %.8s %s GMT", f->inbox.text, time.text, time.text + 8);
    if (f->peer.offer.manifests)
        request_manifests(&f->peer, &(struct manifest_request){.group = f->inbox}, 1);
    return (request_read_ids(&f->peer, &f->ids) &&
            (!f->peer.offer.manifests || read_manifest(f))) ||
           peer_failed(f);
}

static bool drop_known(struct fetching *f)
{
    struct spool *spool = spool_open_to_read(f->visit->state_dir, f->error);
    size_t kept = 0;
    for (size_t i = 0; spool && i < f->ids.count; i++)
        if (!mail_find(spool, &f->ids.items[i], &(struct mail){0}))
            f->ids.items[kept++] = f->ids.items[i];
    f->ids.count = kept;
    return spool && spool_close(spool, f->error);
}

static bool store(struct fetching *f, const struct batch *batch)
{
    size_t stored = 0;
    batch_examine(batch);
    struct spool *spool = spool_open_to_write(f->visit->state_dir,
                                              batch->octets + batch->count * ROW_OCTETS, f->error);
    for (struct candidate **each = batch->items; spool && each < batch->items + batch->count;
         each++)
        if (is_for_inbox(f, *each, KIND_ENCRYPTED) &&
            !mail_find(spool, &(*each)->id, &(struct mail){0})) {
            mail_add(spool, &(*each)->id, MAIL_RECEIVED, buf_span(&(*each)->raw), clock_now());
            f->octets += (*each)->raw.len + ROW_OCTETS;
            stored++;
        }
    if (!spool || !spool_close(spool, f->error))
        return false;
    f->visit->stored += stored;
    return true;
}

static bool fetch_listed(struct fetching *f)
{
    for (size_t next = 0, asked = 0; next < f->ids.count;) {
        if (f->octets > LIMIT_INBOX_OCTETS)
            return error_set(f->error, EX_TEMPFAIL,
                             "%d octets have come, which is the limit; the rest is left for the "
                             "next pull",
                             LIMIT_INBOX_OCTETS);
        struct batch batch = {0};
        while (asked < f->ids.count && asked < next + BATCH_MESSAGES)
            request_article(&f->peer, &f->ids.items[asked++]);
        for (; next < asked && !f->peer.failure; next++)
            if (request_read(&f->peer, "ARTICLE", &f->raw, NULL) == REQUEST_CAME)
                batch_add(&batch, candidate_new(&f->ids.items[next], buf_span(&f->raw)));
        bool stored = !batch.count || store(f, &batch);
        batch_free(&batch);
        if (!stored || (f->peer.failure && !peer_failed(f)))
            return false;
    }
    return true;
}

static bool catch_up(struct fetching *f)
{
    struct inbox_cursor old;
    if (!read_cursor(f, &old))
        return false;
    int64_t ours = clock_now(), hour = (ours < f->peer.date ? ours : f->peer.date) / HOUR * HOUR;
    bool lists_all = f->visit->full || old.handled > hour || hour >= old.listed_all + DAY ||
                     old.handled < NETWORK_BEGAN;
    struct inbox_cursor next = {hour, lists_all ? hour : old.listed_all};
    return list(f, lists_all ? NETWORK_BEGAN : old.handled - HOUR) && drop_known(f) &&
           fetch_listed(f) && (memcmp(&old, &next, sizeof old) == 0 || write_cursor(f, next));
}

bool inbox_fetch(struct inbox_visit *visit, struct error *error)
{
    struct fetching f = {visit, group_id_make("inbox", visit->owner),
                         address_format(&visit->node->address), .error = error};
    bool done = (peer_open(&f.peer, visit->node, &(struct peer_options){0}) || peer_failed(&f)) &&
                catch_up(&f);
    peer_close(&f.peer);
    buf_free(&f.raw);
    free(f.ids.items);
    return done;
}
