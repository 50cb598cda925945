#include "peer/blobs.h"

void blobs_ask(struct peer *peer, const struct blob_id *id)
{
    peer_send(peer, "BLOB %s", id->text);
}

enum blob_answer blobs_read(struct peer *peer, const struct blob *blob, struct buf *octets)
{
    struct reply reply;
    if (!peer_keeps_pace(peer, "BLOB") || !peer_read_reply(peer, "BLOB", &reply))
        return BLOB_NO_ANSWER;
    if (reply.code > 400)
        return reply.code == 436 ? BLOB_LATER : BLOB_LACKING;

    struct span rest = reply.text, length, id;
    uint64_t size;
    if (reply.code != 226 || !span_next_word(&rest, &length) || !span_next_word(&rest, &id) ||
        !span_is(id, blob->id.text) || !span_to_number(length, UINT64_MAX, &size)) {
        peer_unexpected(peer, "BLOB", &reply);
        return BLOB_NO_ANSWER;
    }
    if (size > BLOB_MAX_OCTETS) {
        peer_fail(peer, PEER_PROTOCOL_ERROR,
                  "BLOB: the peer announces %.*s octets, but no file has more than %d",
                  SPAN_ARG(span_head(length, 20)), BLOB_MAX_OCTETS);
        return BLOB_NO_ANSWER;
    }
    buf_truncate(octets, 0);
    if (!peer_read_octets(peer, "BLOB: the file was cut short", (size_t)size, octets))
        return BLOB_NO_ANSWER;
    struct blob came = blob_of(buf_span(octets));
    if (!blob_id_equal(&came.id, &blob->id))
        return BLOB_SPOILED;
    return came.size == blob->size ? BLOB_CAME : BLOB_MISSTATED;
}

bool blobs_stage(struct peer *peer, const struct blob_id *id, struct span octets,
                 struct reply *reply)
{
    peer_send(peer, "BLOBPOST %s %zu", id->text, octets.len);
    if (!peer_read_reply(peer, "BLOBPOST", reply))
        return false;
    if (reply->code == 345 && !peer_upload(peer, "BLOBPOST", octets, reply))
        return false;
    return reply->code == 245 || reply->code > 400 || peer_unexpected(peer, "BLOBPOST", reply);
}
