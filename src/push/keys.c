#include "push/keys.h"

#include "base/text.h"
#include "ingest/ingest.h"
#include "peer/request.h"
#include "spool/articles.h"

#include <inttypes.h>

enum { MOST_CONTROLS = 20000 };

struct keys_listing {
    struct peer *peer;
    uint64_t newest;
    uint64_t *numbers; /* of the key updates and grants */
    size_t count;
    struct msgid_list ids; /* the same articles */
};

static bool note_control(struct keys_listing *listing, struct span line)
{
    struct span word, verb;
    uint64_t number, epoch;
    if (!span_next_word(&line, &word) || !span_to_number(word, UINT64_MAX, &number) ||
        !span_next_word(&line, &verb) || !text_to_number(span_trim(line), &epoch) ||
        !(span_is(verb, "key-update") || span_is(verb, "key-grant")))
        return true;
    if (listing->count == MOST_CONTROLS)
        return peer_fail(listing->peer, PEER_PROTOCOL_ERROR, "HDR: it lists over %d keys",
                         MOST_CONTROLS);
    if (span_is(verb, "key-update") && epoch > listing->newest)
        listing->newest = epoch;
    listing->numbers = mem_grow(listing->numbers, listing->count, sizeof *listing->numbers);
    listing->numbers[listing->count++] = number;
    return true;
}

static bool list_numbers(struct keys_listing *listing, struct span group)
{
    struct peer *peer = listing->peer;
    struct reply reply;
    peer_send(peer, "GROUP %.*s", SPAN_ARG(group));
    if (!peer_read_reply(peer, "GROUP", &reply))
        return false;
    if (reply.code != 211)
        return reply.code == 411 || peer_unexpected(peer, "GROUP", &reply);
    peer_send(peer, "HDR Control 1-");
    if (!peer_read_reply(peer, "HDR", &reply))
        return false;
    if (reply.code != 225)
        return reply.code == 423 || peer_unexpected(peer, "HDR", &reply);
    struct span line;
    while (peer_read_listing(peer, "HDR", &line) == PEER_READ)
        if (!note_control(listing, line))
            return false;
    return !peer->failure;
}

static bool list_ids(struct keys_listing *listing)
{
    struct peer *peer = listing->peer;
    for (size_t i = 0; i < listing->count; i++)
        peer_send(peer, "STAT %" PRIu64, listing->numbers[i]);
    for (size_t i = 0; i < listing->count; i++) {
        struct reply reply;
        struct span word;
        struct msgid id;
        if (!peer_read_reply(peer, "STAT", &reply) || !peer_keeps_pace(peer, "STAT"))
            return false;
        if (reply.code == 223 && span_next_word(&reply.text, &word) &&
            span_next_word(&reply.text, &word) && msgid_parse(word, &id))
            msgid_list_add(&listing->ids, id);
        else if (reply.code != 423)
            return peer_unexpected(peer, "STAT", &reply);
    }
    return true;
}

static bool keep_lacking(const char *state_dir, struct msgid_list *ids, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    size_t kept = 0;
    struct entry entry;
    for (size_t i = 0; spool && i < ids->count; i++)
        if (!articles_find(spool, &ids->items[i], &entry))
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
    return spool && spool_close(spool, error);
}

static bool fetch_one(struct upstream *upstream, const struct config *config,
                      const struct msgid *id, struct error *error)
{
    struct peer *peer = &upstream->peer;
    struct verdict verdict;
    struct buf raw = {0};
    request_article(peer, id);
    bool done = request_read(peer, "ARTICLE", &raw, NULL) == REQUEST_FAILED
                    ? upstream_give_up(upstream, error)
                    : !raw.len || ingest_own_at(config, buf_span(&raw), upstream_now(upstream),
                                                &verdict, error);
    buf_free(&raw);
    return done;
}

bool keys_fetch(struct upstream *upstream, const struct config *config, struct span group,
                uint64_t *newest, struct error *error)
{
    struct keys_listing listing = {.peer = &upstream->peer};
    bool done = upstream_dial(upstream, error) &&
                ((list_numbers(&listing, group) && list_ids(&listing)) ||
                 upstream_give_up(upstream, error)) &&
                keep_lacking(config->state_dir, &listing.ids, error);
    for (size_t i = 0; done && i < listing.ids.count; i++)
        done = fetch_one(upstream, config, &listing.ids.items[i], error);
    *newest = listing.newest;
    free(listing.numbers);
    free(listing.ids.items);
    return done;
}
