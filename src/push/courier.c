#include "push/courier.h"

#include "article/group_id.h"
#include "base/clock.h"
#include "base/text.h"
#include "rules/candidate.h"

#include <limits.h>
#include <stdio.h>

enum { QUOTED_CHARACTERS = 60, TRANSPORT_OCTETS = 1024 };

static bool give_up(struct courier *courier, struct error *error)
{
    *error = courier->peer.error;
    courier->broken = true;
    courier_hang_up(courier);
    return error_wrap(error, "%s", courier->node->name);
}

static bool unexpected(struct courier *courier, const char *step, const struct reply *reply,
                       struct error *error)
{
    peer_unexpected(&courier->peer, step, reply);
    return give_up(courier, error);
}

static bool read_reply(struct courier *courier, const char *step, struct reply *reply,
                       struct error *error)
{
    return peer_read_reply(&courier->peer, step, reply) || give_up(courier, error);
}

static bool cannot_stream(struct courier *courier, const char *cause, struct error *error)
{
    error_set(&courier->peer.error, EX_CONFIG, "%s; %s",
              courier->node->push == CONFIG_PUSH_STREAM
                  ? "push = stream needs a node key"
                  : "it takes no POST, and so needs a node key",
              cause);
    return give_up(courier, error);
}

static bool start_streaming(struct courier *courier, struct error *error)
{
    courier_hang_up(courier);
    courier->streaming = true;
    return courier_dial(courier, error);
}

bool courier_dial(struct courier *courier, struct error *error)
{
    if (courier->connected)
        return true;
    courier->streaming |= courier->node->push == CONFIG_PUSH_STREAM;
    if (courier->streaming && courier->node->listed)
        return cannot_stream(courier, "name another peer in the configuration", error);
    if (courier->streaming && !courier->node_key)
        return cannot_stream(courier, "make one with unseen-ctl key new --node", error);
    const struct peer_options options = {courier->streaming ? courier->node_key : NULL, false};
    courier->connected = true;
    if (!peer_open(&courier->peer, courier->node, &options))
        return give_up(courier, error);
    courier->opened = clock_ticks();
    if (!courier->streaming)
        return courier->peer.offer.post || start_streaming(courier, error);
    /* Else its bare 439 would pass for a verdict on the article. */
    if (!courier->peer.authenticated)
        return cannot_stream(
            courier, "ask its operator to list ours, which unseen-ctl key show --node prints",
            error);
    peer_send(&courier->peer, "MODE STREAM");
    return peer_expect(&courier->peer, "MODE STREAM", 203) || give_up(courier, error);
}

void courier_hang_up(struct courier *courier)
{
    if (courier->connected)
        peer_close(&courier->peer);
    courier->connected = false;
}

int64_t courier_now(const struct courier *courier)
{
    return courier->peer.date + (clock_ticks() - courier->opened) / 1000;
}

static enum reason reason_named(struct span word)
{
    if (span_is(word, "too soon"))
        return REASON_RATE;
    for (enum reason reason = REASON_LATER; reason < REASON_COUNT; reason++)
        if (span_is(word, verdict_word(reason)))
            return reason == REASON_DUPLICATE ? REASON_NONE : reason;
    return REASON_PERMISSION;
}

/* "reason", or "reason: detail" (UN-RFC 0005). */
static void read_refusal(struct span words, struct answer *answer)
{
    struct span detail = words, reason, word;
    span_next_field(&detail, ':', &reason);
    answer->reason = reason_named(span_trim(reason));
    answer->lacks_chain =
        answer->reason == REASON_RIPENING && span_starts(span_trim(detail), "unknown");
    for (uint64_t bits; !answer->bits && span_next_word(&detail, &word);)
        if (span_to_number(word, INT_MAX, &bits))
            answer->bits = (int)bits;
    struct buf clean = {0};
    text_add_line(&clean, words);
    struct span shown = buf_span(&clean);
    if (shown.len >= sizeof answer->text)
        shown = text_head(shown, QUOTED_CHARACTERS);
    snprintf(answer->text, sizeof answer->text, "%.*s", SPAN_ARG(shown));
    buf_free(&clean);
}

static bool stream(struct courier *courier, struct span raw, struct answer *answer,
                   struct error *error)
{
    struct article article;
    struct reply reply;
    const char *step = "CHECK";
    article_split(raw, &article);
    peer_send(&courier->peer, "CHECK %.*s", SPAN_ARG(article.message_id));
    if (!read_reply(courier, step, &reply, error))
        return false;
    if (reply.code == 438)
        return true;
    if (reply.code == 238) {
        step = "TAKETHIS";
        peer_send(&courier->peer, "TAKETHIS %.*s", SPAN_ARG(article.message_id));
        peer_send_block(&courier->peer, raw);
        if (!read_reply(courier, step, &reply, error))
            return false;
        if (reply.code == 439)
            read_refusal(SPAN("439, with no reason, as is usual in streaming"), answer);
        if (reply.code == 239 || reply.code == 439)
            return true;
    }
    read_refusal(SPAN("later"), answer);
    return reply.code == 431 || unexpected(courier, step, &reply, error);
}

static bool post(struct courier *courier, struct span raw, struct answer *answer,
                 struct error *error)
{
    struct reply reply;
    peer_send(&courier->peer, "POST");
    if (!read_reply(courier, "POST", &reply, error))
        return false;
    if (reply.code == 440 || reply.code == 480 || reply.code == 502)
        return start_streaming(courier, error) && stream(courier, raw, answer, error);
    if (reply.code != 340)
        return unexpected(courier, "POST", &reply, error);
    peer_send_block(&courier->peer, raw);
    if (!read_reply(courier, "POST", &reply, error))
        return false;
    if (reply.code == 441)
        read_refusal(reply.text, answer);
    return reply.code == 240 || reply.code == 441 || unexpected(courier, "POST", &reply, error);
}

bool courier_offer(struct courier *courier, struct span raw, struct answer *answer,
                   struct error *error)
{
    *answer = (struct answer){0};
    return courier_dial(courier, error) &&
           (courier->streaming ? stream : post)(courier, raw, answer, error);
}

bool courier_holds(struct courier *courier, struct span id, bool *holds, struct error *error)
{
    struct reply reply;
    if (!courier_dial(courier, error))
        return false;
    peer_send(&courier->peer, "STAT %.*s", SPAN_ARG(id));
    if (!read_reply(courier, "STAT", &reply, error))
        return false;
    *holds = reply.code == 223;
    return *holds || reply.code == 430 || unexpected(courier, "STAT", &reply, error);
}

static struct manifest *genuine_manifest(const char *group, struct span raw)
{
    struct candidate *candidate = candidate_new(NULL, raw);
    candidate_examine(candidate, false);
    struct manifest *manifest = candidate->manifest;
    const struct article *article = &candidate->article;
    bool genuine = manifest && span_is(article->group, group) &&
                   key_equal(&manifest->owner, &article->author) &&
                   group_id_belongs_to(article->group, &manifest->owner);
    if (genuine)
        candidate->manifest = NULL;
    candidate_free(candidate);
    return genuine ? manifest : NULL;
}

bool courier_manifest(struct courier *courier, const char *group, struct buf *raw,
                      struct manifest **manifest, struct error *error)
{
    static const char step[] = "XUN-MANIFESTS";
    struct peer *peer = &courier->peer;
    struct reply reply;
    *manifest = NULL;
    if (!courier_dial(courier, error))
        return false;
    if (!peer->offer.manifests)
        return true;
    peer_send(peer, "%s", step);
    peer_send_block(peer, span_of(group));
    if (!peer_expect(peer, step, 296) || !peer_read_reply(peer, step, &reply))
        return give_up(courier, error);
    if (reply.code == 431)
        peer_fail(peer, PEER_INTERRUPTED, "%s: the peer says to ask again later", step);
    else if (reply.code == 220)
        peer_read_block(peer, step, ARTICLE_MAX + TRANSPORT_OCTETS, raw);
    else if (reply.code != 411)
        peer_unexpected(peer, step, &reply);
    if (peer->failure)
        return give_up(courier, error);
    article_strip_transport(raw);
    *manifest = genuine_manifest(group, buf_span(raw));
    return true;
}
