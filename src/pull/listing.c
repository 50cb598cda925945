#include "pull/listing.h"

#include "base/clock.h"
#include "nntp/wildmat.h"
#include "pull/feeds.h"

#include <string.h>

static int by_id_then_place(const void *a, const void *b, void *items)
{
    const struct msgid *ids = items;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = memcmp(&ids[first], &ids[second], MSGID_SIZE);
    return order ? order : (first > second) - (first < second);
}

/* By sorting places, since a hash table would take four times the listing's own memory. */
static void drop_repeats(struct listing *listing)
{
    struct msgid_list *ids = &listing->ids;
    uint32_t *places = mem_alloc(ids->count, sizeof *places);
    bool *repeated = mem_alloc(ids->count, sizeof *repeated);
    for (uint32_t i = 0; i < ids->count; i++)
        places[i] = i;
    qsort_r(places, ids->count, sizeof *places, by_id_then_place, ids->items);
    for (size_t i = 1; i < ids->count; i++)
        repeated[places[i]] = msgid_equal(&ids->items[places[i]], &ids->items[places[i - 1]]);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (!repeated[i])
            ids->items[kept++] = ids->items[i];
    listing->repeats = ids->count - kept;
    ids->count = kept;
    free(repeated);
    free(places);
}

static bool read_piece(struct listing *listing, struct peer *peer)
{
    if (!peer_expect(peer, "NEWNEWS", 230))
        return false;
    enum peer_read read;
    for (struct span line; (read = peer_read_listing(peer, "NEWNEWS", &line)) == PEER_READ;) {
        struct msgid id;
        if (msgid_parse(span_trim(line), &id))
            msgid_list_add(&listing->ids, id);
        else
            listing->junk++;
    }
    return read == PEER_READ_END;
}

bool listing_get(struct listing *listing, struct peer *peer, const char *wildmat, int64_t since)
{
    free(listing->ids.items);
    *listing = (struct listing){0};
    struct clock_text time = clock_format_compact(since);
    struct buf piece = {0};
    /* The state of feeds is asked for when that of other groups is listed, and goes first too. */
    size_t feeds = peer->date - since >= DAY ? feeds_ask(peer, wildmat) : 0, pieces = 0;
    for (struct span rest = span_of(wildmat);
         wildmat_next_piece(&rest, WILDMAT_NEWNEWS_OCTETS, &piece); pieces++)
        peer_send(peer, "NEWNEWS %s %.8s %s GMT", buf_text(&piece), time.text, time.text + 8);
    buf_free(&piece);
    for (; feeds; feeds--)
        if (!feeds_read(peer, &listing->ids))
            return false;
    for (; pieces; pieces--)
        if (!read_piece(listing, peer))
            return false;
    drop_repeats(listing);
    return true;
}
