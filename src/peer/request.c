#include "peer/request.h"

#include "article/article.h"

enum { TRANSPORT_OCTETS = 4096 }; /* allowed for Path and Xref */

void request_article(struct peer *peer, const struct msgid *id)
{
    peer_send(peer, "ARTICLE %s", msgid_format(id).text);
}

bool request_read_ids(struct peer *peer, struct msgid_list *ids)
{
    if (!peer_expect(peer, "NEWNEWS", 230))
        return false;
    enum peer_read read;
    struct msgid id;
    for (struct span line; (read = peer_read_listing(peer, "NEWNEWS", &line)) == PEER_READ;)
        if (msgid_parse(span_trim(line), &id))
            msgid_list_add(ids, id);
    return read == PEER_READ_END;
}

void request_manifests(struct peer *peer, const struct manifest_request *wanted, size_t count)
{
    peer_send(peer, "XUN-MANIFESTS");
    for (; count; count--, wanted++)
        peer_send(peer, "%s%s%s", wanted->group.text, wanted->has_last ? " " : "",
                  wanted->has_last ? msgid_format(&wanted->last).text : "");
    peer_send(peer, ".");
}

bool request_read_count(struct peer *peer, size_t asked, size_t *answers)
{
    struct reply reply;
    if (!peer_read_any_reply(peer, "XUN-MANIFESTS", &reply))
        return false;
    struct span rest = reply.text, word;
    uint64_t count = 0;
    bool sound = reply.code >= 400 || (reply.code == 296 && span_next_word(&rest, &word) &&
                                       span_to_number(word, asked, &count));
    *answers = (size_t)count;
    return sound || peer_unexpected(peer, "XUN-MANIFESTS", &reply);
}

enum request_answer request_read(struct peer *peer, const char *step, struct buf *raw,
                                 struct reply *reply)
{
    struct reply own, *said = reply ? reply : &own;
    buf_truncate(raw, 0);
    if (!peer_keeps_pace(peer, step) || !peer_read_reply(peer, step, said))
        return REQUEST_FAILED;
    if (strcmp(step, "ARTICLE") == 0 ? said->code == 430 : said->code == 411 || said->code == 223)
        return REQUEST_LACKING;
    if (said->code != 220)
        return (reply && said->code > 400) || peer_unexpected(peer, step, said) ? REQUEST_WITHHELD
                                                                                : REQUEST_FAILED;
    enum peer_read read = peer_read_block(peer, step, ARTICLE_MAX + TRANSPORT_OCTETS, raw);
    article_strip_transport(raw);
    return read == PEER_READ ? REQUEST_CAME : peer->failure ? REQUEST_FAILED : REQUEST_TOO_LARGE;
}
