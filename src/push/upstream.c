#include "push/upstream.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/text.h"
#include "peer/gap.h"
#include "peer/request.h"
#include "rules/candidate.h"
#include "rules/transfers.h"

#include <limits.h>
#include <stdio.h>

enum { QUOTED_CHARACTERS = 60 };

bool upstream_give_up(struct upstream *upstream, struct error *error)
{
    *error = upstream->peer.error;
    upstream_hang_up(upstream);
    return error_wrap(error, "%s", upstream->node->name);
}

static bool unexpected(struct upstream *upstream, const char *step, const struct reply *reply,
                       struct error *error)
{
    peer_unexpected(&upstream->peer, step, reply);
    return upstream_give_up(upstream, error);
}

static bool read_reply(struct upstream *upstream, const char *step, struct reply *reply,
                       struct error *error)
{
    return peer_read_reply(&upstream->peer, step, reply) || upstream_give_up(upstream, error);
}

/* The error holds the remedy. */
static bool cannot_stream(struct upstream *upstream, struct error *error)
{
    error_set(&upstream->peer.error, EX_CONFIG, "%s; %s",
              upstream->node->push == CONFIG_PUSH_STREAM
                  ? "push = stream needs a node key"
                  : "it takes no POST, and so needs a node key",
              error->text);
    return upstream_give_up(upstream, error);
}

static bool start_streaming(struct upstream *upstream, struct error *error)
{
    upstream_hang_up(upstream);
    upstream->streaming = true;
    return upstream_dial(upstream, error);
}

bool upstream_dial(struct upstream *upstream, struct error *error)
{
    if (upstream->connected)
        return true;
    upstream->streaming |= upstream->node->push == CONFIG_PUSH_STREAM && !upstream->anonymous;
    upstream->wants_node_key = upstream->streaming && upstream->anonymous;
    if (upstream->wants_node_key)
        return error_set(error, EX_CONFIG,
                         "that would tell it who sends a private message or a submission, so "
                         "name a peer that takes POST") ||
               cannot_stream(upstream, error);
    if (upstream->streaming && upstream->node->listed)
        return error_set(error, EX_CONFIG, "name another peer in the configuration") ||
               cannot_stream(upstream, error);
    if (upstream->streaming && !upstream->node_key)
        return error_set(error, EX_CONFIG, "make one with %s key new --node", commands_ctl()) ||
               cannot_stream(upstream, error);
    const struct peer_options options = {upstream->streaming ? upstream->node_key : NULL, true};
    if (upstream->owes_gap)
        gap_leave(upstream->node);
    upstream->owes_gap = false;
    upstream->connected = true;
    if (!peer_open(&upstream->peer, upstream->node, &options))
        return upstream_give_up(upstream, error);
    upstream->opened = clock_ticks();
    if (!upstream->streaming)
        return upstream->peer.offer.post || start_streaming(upstream, error);
    /* Else its bare 439 would pass for a verdict on the article. */
    if (!upstream->peer.authenticated)
        return error_set(error, EX_CONFIG,
                         "ask its operator to list ours, which %s key show --node prints",
                         commands_ctl()) ||
               cannot_stream(upstream, error);
    peer_send(&upstream->peer, "MODE STREAM");
    return peer_expect(&upstream->peer, "MODE STREAM", 203) || upstream_give_up(upstream, error);
}

void upstream_hang_up(struct upstream *upstream)
{
    if (upstream->connected)
        peer_close(&upstream->peer);
    upstream->connected = false;
    upstream->staged = (struct blob_id){0};
}

void upstream_separate(struct upstream *upstream)
{
    upstream_hang_up(upstream);
    upstream->owes_gap = true;
}

void upstream_set_anonymous(struct upstream *upstream, bool anonymous)
{
    upstream_separate(upstream);
    upstream->anonymous = anonymous;
    upstream->streaming = false;
}

int64_t upstream_now(const struct upstream *upstream)
{
    return upstream->peer.date + (clock_ticks() - upstream->opened) / 1000;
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
    answer->over_quota = span_is(span_trim(reason), "quota");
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
    SPAN_COPY(answer->text, shown);
    buf_free(&clean);
}

static bool stream(struct upstream *upstream, struct span raw, struct answer *answer,
                   struct error *error)
{
    struct article article;
    struct reply reply;
    const char *step = "CHECK";
    if (!verdict_ok(article_split(raw, &article))) {
        read_refusal(SPAN("syntax"), answer);
        return true;
    }
    peer_send(&upstream->peer, "CHECK %.*s", SPAN_ARG(article.message_id));
    if (!read_reply(upstream, step, &reply, error))
        return false;
    if (reply.code == 438)
        return true;
    if (reply.code == 238) {
        step = "TAKETHIS";
        peer_send(&upstream->peer, "TAKETHIS %.*s", SPAN_ARG(article.message_id));
        peer_send_block(&upstream->peer, raw);
        if (!read_reply(upstream, step, &reply, error))
            return false;
        if (reply.code == 439)
            read_refusal(SPAN("439, with no reason, as is usual in streaming"), answer);
        if (reply.code == 239 || reply.code == 439)
            return true;
    }
    read_refusal(SPAN("later"), answer);
    return reply.code == 431 || unexpected(upstream, step, &reply, error);
}

static bool post(struct upstream *upstream, struct span raw, struct answer *answer,
                 struct error *error)
{
    struct reply reply;
    peer_send(&upstream->peer, "POST");
    if (!read_reply(upstream, "POST", &reply, error))
        return false;
    if (reply.code == 440 || reply.code == 480 || reply.code == 502)
        return start_streaming(upstream, error) && stream(upstream, raw, answer, error);
    if (reply.code != 340)
        return unexpected(upstream, "POST", &reply, error);
    peer_send_block(&upstream->peer, raw);
    if (!read_reply(upstream, "POST", &reply, error))
        return false;
    if (reply.code == 441)
        read_refusal(reply.text, answer);
    return reply.code == 240 || reply.code == 441 || unexpected(upstream, "POST", &reply, error);
}

bool upstream_offer(struct upstream *upstream, struct span raw, struct answer *answer,
                    struct error *error)
{
    *answer = (struct answer){0};
    return upstream_dial(upstream, error) &&
           (upstream->streaming ? stream : post)(upstream, raw, answer, error);
}

bool upstream_holds(struct upstream *upstream, struct span id, bool *holds, struct error *error)
{
    struct reply reply;
    if (!upstream_dial(upstream, error))
        return false;
    peer_send(&upstream->peer, "STAT %.*s", SPAN_ARG(id));
    if (!read_reply(upstream, "STAT", &reply, error))
        return false;
    *holds = reply.code == 223;
    return *holds || reply.code == 430 || unexpected(upstream, "STAT", &reply, error);
}

static struct manifest *genuine_manifest(const char *group, struct span raw)
{
    struct candidate *candidate = candidate_new(NULL, raw);
    candidate_examine(candidate, false);
    struct manifest *manifest = candidate->manifest;
    const struct article *article = &candidate->article;
    bool genuine = manifest && span_is(article->group, group) && manifest->has_owner &&
                   verdict_ok(transfers_check(article, manifest));
    if (genuine)
        candidate->manifest = NULL;
    candidate_free(candidate);
    return genuine ? manifest : NULL;
}

/* *declined is set if the node would not take the request, and then the connection is still open.
 */
static bool ask_for_manifest(struct upstream *upstream, const char *group, struct buf *raw,
                             bool *declined, struct error *error)
{
    struct peer *peer = &upstream->peer;
    struct manifest_request wanted = {0};
    size_t answers = 1;
    *declined = false;
    if (!upstream_dial(upstream, error))
        return false;
    if (!peer->offer.manifests)
        return true;
    snprintf(wanted.group.text, sizeof wanted.group.text, "%s", group);
    request_manifests(peer, &wanted, 1);
    if (request_read_count(peer, 1, &answers))
        *declined = !answers || request_read(peer, "XUN-MANIFESTS", raw, &(struct reply){0}) ==
                                    REQUEST_WITHHELD;
    return !peer->failure || upstream_give_up(upstream, error);
}

bool upstream_manifest(struct upstream *upstream, const char *group, struct buf *raw,
                       struct manifest **manifest, struct error *error)
{
    bool declined;
    *manifest = NULL;
    if (!ask_for_manifest(upstream, group, raw, &declined, error))
        return false;
    /* A node answers 400 to the 61st request in a minute, and that code ends a connection. */
    if (declined) {
        upstream_separate(upstream);
        if (!ask_for_manifest(upstream, group, raw, &declined, error))
            return false;
    }
    if (declined) {
        peer_fail(&upstream->peer, PEER_INTERRUPTED,
                  "XUN-MANIFESTS: the peer says to ask again later");
        return upstream_give_up(upstream, error);
    }
    *manifest = raw->len ? genuine_manifest(group, buf_span(raw)) : NULL;
    return true;
}
