/* How a conversation starts: the greeting, the keys (UN-RFC 0016), and what the node offers. */
#include "peer/peer.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/limits.h"
#include "net/link.h"
#include "net/tor.h"

#include <limits.h>

enum { NONCE_SIZE = 32 };

struct challenge {
    struct key key;
    uint8_t nonce[NONCE_SIZE];
};

static bool read_greeting(struct peer *peer)
{
    struct reply reply = {0};
    if (!peer_read_any_reply(peer, "greeting", &reply)) {
        if (peer->failure == PEER_INTERRUPTED)
            peer->failure = PEER_UNREACHABLE;
        return false;
    }
    peer->offer.post = reply.code == 200;
    return reply.code == 200 || reply.code == 201 || peer_unexpected(peer, "greeting", &reply);
}

/* Reads the key that the node states.  *provable says whether a nonce came with it. */
static bool parse_challenge(const struct reply *reply, struct challenge *challenge, bool *provable)
{
    struct span rest = reply->text, key, nonce;
    size_t len = 0;
    if (reply->code != 383 || !span_next_word(&rest, &key) || !key_parse(key, &challenge->key))
        return false;
    *provable = span_next_word(&rest, &nonce) &&
                encoding_from_base64(nonce, challenge->nonce, NONCE_SIZE, &len) &&
                len == NONCE_SIZE;
    return true;
}

static void send_proof(struct peer *peer, const struct key_pair *ours,
                       const struct challenge *challenge)
{
    struct buf text = {0};
    buf_add(&text, span_make(challenge->nonce, NONCE_SIZE));
    buf_add(&text, span_make(challenge->key.octets, KEY_SIZE));
    buf_add(&text, span_make(ours->public.octets, KEY_SIZE));
    struct signature proof = key_sign(ours, "UNSEENET-PEER-AUTH-1", buf_span(&text));
    buf_truncate(&text, 0);
    key_add_signature(&text, &proof);
    peer_send(peer, "XUN-PEER-PROOF %s", buf_text(&text));
    buf_free(&text);
}

static struct key throw_away_key(void)
{
    struct key_pair pair;
    key_pair_generate(&pair);
    struct key key = pair.public;
    key_pair_wipe(&pair);
    return key;
}

/* Checks the node's key if we know it.  *proving says whether a proof of ours was queued. */
static bool exchange_keys(struct peer *peer, const struct config_peer *node,
                          const struct key_pair *ours, bool *proving)
{
    struct key claimed = ours ? ours->public : throw_away_key();
    peer_send(peer, "XUN-PEER %s", key_format(&claimed).text);
    struct reply reply;
    if (!peer_read_reply(peer, "XUN-PEER", &reply))
        return false;
    struct challenge challenge;
    bool provable = false;
    bool stated = parse_challenge(&reply, &challenge, &provable);
    if (node->has_key && !stated)
        return peer_fail(peer, PEER_WRONG_KEY,
                         "XUN-PEER: the peer states no node key (reply %d), but should have %s",
                         reply.code, key_format(&node->key).text);
    if (node->has_key && !key_equal(&challenge.key, &node->key))
        return peer_fail(peer, PEER_WRONG_KEY,
                         "XUN-PEER: wrong node key: the peer states %s, but should have %s; %s",
                         key_format(&challenge.key).text, key_format(&node->key).text,
                         node->listed ? "another listed node will take its place"
                                      : "ask its operator before you change the key");
    *proving = ours && provable;
    if (*proving)
        send_proof(peer, ours, &challenge);
    return true;
}

static bool read_proof_reply(struct peer *peer)
{
    struct reply reply;
    if (!peer_read_reply(peer, "XUN-PEER-PROOF", &reply))
        return false;
    peer->authenticated = reply.code == 281;
    return true;
}

/* Reads the answer to a command that a node may lack, which leaves text empty. */
static bool read_optional(struct peer *peer, const char *step, int code, struct buf *text)
{
    struct reply reply;
    if (!peer_read_reply(peer, step, &reply))
        return false;
    if (reply.code != code)
        return reply.code > 400 || peer_unexpected(peer, step, &reply);
    return peer_read_block(peer, step, LIMIT_REPLY_OCTETS, text) != PEER_READ_FAILED;
}

static void take_capability(struct peer_offer *offer, struct span line)
{
    struct span name = {0}, value = {0};
    span_next_word(&line, &name);
    span_next_word(&line, &value);
    uint64_t number;
    int stated = span_to_number(value, INT_MAX, &number) ? (int)number : PEER_UNSTATED;
    if (span_is_nocase(name, "POST"))
        offer->post = true;
    else if (span_is_nocase(name, "STREAMING"))
        offer->streaming = true;
    else if (span_is_nocase(name, "UNSEENET-SEALEDBOX2"))
        offer->sealedbox2 = true;
    else if (span_is_nocase(name, "UNSEENET-MINPOW"))
        offer->min_pow = stated;
    else if (span_is_nocase(name, "UNSEENET-MINRIPE"))
        offer->min_ripe = span_is(value, "-") ? CONFIG_UNRIPE : stated;
    else if (span_is_nocase(name, "UNSEENET-MAXSIZE"))
        offer->max_size = stated;
    else if (span_is_nocase(name, "UNSEENET-MANIFESTS") && stated > 0)
        offer->manifests = stated;
    else if (span_is_nocase(name, "UNSEENET-BLOB") && stated > 0)
        offer->max_blob = stated;
}

static bool read_capabilities(struct peer *peer)
{
    struct buf text = {0};
    bool read = read_optional(peer, "CAPABILITIES", 101, &text);
    if (text.len)
        peer->offer.post = false;
    for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);)
        take_capability(&peer->offer, line);
    buf_free(&text);
    return read;
}

static bool read_date(struct peer *peer)
{
    struct reply reply;
    if (!peer_read_reply(peer, "DATE", &reply))
        return false;
    struct span rest = reply.text, stamp;
    peer->dated_at = clock_ticks();
    return (reply.code == 111 && span_next_word(&rest, &stamp) &&
            clock_parse_compact(stamp, &peer->date)) ||
           peer_unexpected(peer, "DATE", &reply);
}

static bool read_carries(struct peer *peer)
{
    struct buf text = {0};
    bool read = read_optional(peer, "LIST UNSEENET.NODEINFO", 215, &text);
    json_t *information = json_loadb(buf_text(&text), text.len, JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *blobs = json_object_get(json_object_get(information, "policy"), "blobs");
    carries_from_json(&peer->carries, information);
    peer->offer.encrypted_blobs = json_is_true(json_object_get(blobs, "encrypted"));
    double of_key = json_number_value(json_object_get(blobs, "daily_per_key"));
    double of_group = json_number_value(json_object_get(blobs, "daily_per_group"));
    double least = of_group > 0 && (of_key <= 0 || of_group < of_key) ? of_group : of_key;
    peer->offer.daily_blobs = least > 0 && least < INT_MAX ? (int)least : 0;
    json_decref(information);
    buf_free(&text);
    return read;
}

bool peer_open(struct peer *peer, const struct config_peer *node,
               const struct peer_options *options)
{
    *peer = (struct peer){
        .offer = {.min_pow = PEER_UNSTATED, .min_ripe = PEER_UNSTATED, .max_size = PEER_UNSTATED},
        .timeout = node->route.timeout};
    struct error cause;
    peer->link = link_dial(&node->address, &node->route, &cause);
    if (!peer->link) {
        peer->our_fault = cause.status != EX_TEMPFAIL;
        peer_fail(peer, PEER_UNREACHABLE, "%s", cause.text);
        if (tor_name_is_mistyped(&node->address.at))
            peer->error.status = EX_CONFIG;
        return false;
    }
    if (!read_greeting(peer))
        return false;

    const struct key_pair *ours = node->listed ? NULL : options->node_key;
    bool proving = false;
    if ((node->has_key || ours) && !exchange_keys(peer, node, ours, &proving))
        return false;
    peer_send(peer, "CAPABILITIES");
    peer_send(peer, "DATE");
    if (options->learn_carries)
        peer_send(peer, "LIST UNSEENET.NODEINFO");
    int64_t asked_at = peer_waited(peer);
    if ((proving && !read_proof_reply(peer)) || !read_capabilities(peer))
        return false;
    peer->round_trip = peer_waited(peer) - asked_at;
    return read_date(peer) && (!options->learn_carries || read_carries(peer));
}

void peer_resume(struct peer *peer)
{
    peer->date += (clock_ticks() - peer->dated_at) / 1000;
    peer->listed_lines = 0;
    peer->resuming = true;
    peer_send(peer, "DATE");
}

bool peer_finish_resuming(struct peer *peer)
{
    bool asked = peer->resuming;
    peer->resuming = false;
    return !asked || read_date(peer);
}
