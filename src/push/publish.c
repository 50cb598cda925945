#include "push/publish.h"

#include "article/build.h"
#include "base/clock.h"
#include "base/commands.h"
#include "identity/ripening.h"
#include "ingest/ingest.h"
#include "push/outgoing.h"

enum { LIFETIME_DAYS = 730, RENEW_DAYS_LEFT = 545 };

static int level_of(const struct chain *chain)
{
    return chain_level(chain_iterations(chain));
}

int publish_level(const struct sender *sender)
{
    return level_of(&sender->published);
}

static void cite(const struct chain *chain, struct buf *raw)
{
    struct buf point = {0};
    if (level_of(chain) != CHAIN_UNRIPE)
        chain_add_point(&point, chain);
    build_set_header(raw, "Key-Ripening", span_make(point.data, point.len));
    buf_free(&point);
}

void publish_add_point(struct buf *out, const struct sender *sender)
{
    if (publish_level(sender) != CHAIN_UNRIPE)
        chain_add_point(out, &sender->published);
}

void publish_cite(const struct sender *sender, struct buf *raw)
{
    cite(&sender->published, raw);
}

static struct group_id ripe_group(const struct sender *sender)
{
    return group_id_make("ripe", &sender->author.public);
}

/* Nodes take only chains that extend the one they hold, so a published one replaces ours. */
static bool adopt(struct sender *sender, const struct chain *chain, struct error *error)
{
    if (ripening_adopt(sender->config->state_dir, &sender->author.public, &sender->chain, chain,
                       error))
        return true;
    if (error->status == EX_DATAERR)
        error->status = EX_PROTOCOL;
    return error_wrap(error, "cannot adopt the chain in %s", ripe_group(sender).text);
}

static bool learn_from_spool(struct sender *sender, struct error *error)
{
    struct spool *spool = spool_open_to_read(sender->config->state_dir, error);
    if (!spool)
        return false;
    const struct manifest *held =
        groups_manifest(spool, groups_find(spool, span_of(ripe_group(sender).text)));
    struct chain chain = {0};
    if (held && held->chain) {
        chain_copy(&chain, held->chain);
        sender->serial = held->serial;
        /* A peer that cannot be asked is taken to have it, until it says otherwise. */
        if (!sender->upstream.peer.offer.manifests) {
            sender->published = chain;
            sender->expires = held->expires;
        }
    }
    return spool_close(spool, error) && adopt(sender, &chain, error);
}

static bool learn_from_peer(struct sender *sender, struct error *error)
{
    struct buf raw = {0};
    struct manifest *held;
    struct verdict verdict;
    bool learnt = upstream_manifest(&sender->upstream, ripe_group(sender).text, &raw, &held, error);
    if (held && held->chain) {
        chain_copy(&sender->published, held->chain);
        sender->expires = held->expires;
        sender->serial = held->serial > sender->serial ? held->serial : sender->serial;
        learnt = adopt(sender, held->chain, error) &&
                 ingest_own_at(sender->config, buf_span(&raw), upstream_now(&sender->upstream),
                               &verdict, error);
    }
    manifest_free(held);
    buf_free(&raw);
    return learnt;
}

static bool learn(struct sender *sender, struct error *error)
{
    if (!sender->chain_known)
        sender->chain_known = ripening_load(sender->config->state_dir, &sender->author.public,
                                            &sender->chain, error) &&
                              learn_from_spool(sender, error) && learn_from_peer(sender, error);
    return sender->chain_known;
}

static int64_t next_serial(const struct sender *sender)
{
    return sender->serial < INT64_MAX ? sender->serial + 1 : INT64_MAX;
}

/* The fields are the official client's. */
static void add_manifest(struct buf *raw, const struct sender *sender, int64_t now, int64_t expires)
{
    json_t *fields = mem_checked(json_pack(
        "{si ss ss ss sI si si ss ss so}", "v", 1, "name", "ripe", "type", "channel", "owner",
        key_format(&sender->author.public).text, "serial", (json_int_t)next_serial(sender),
        "min_pow", 0, "retention_days", 7, "view", "data", "expires",
        clock_format_iso(expires).text, "ripening", chain_to_json(&sender->chain)));
    char *body = mem_checked(json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS));
    char *draft = mem_printf(
        "Newsgroups: %s\r\nControl: manifest\r\nContent-Type: application/json\r\n\r\n%s\r\n",
        ripe_group(sender).text, body);
    build_sign(raw, span_of(draft), NULL, now, &sender->author);
    cite(&sender->chain, raw);
    free(draft);
    free(body);
    json_decref(fields);
}

static enum send_result publish(struct sender *sender, struct error *error)
{
    int64_t now = clock_coarse(upstream_now(&sender->upstream)),
            expires = now + LIFETIME_DAYS * DAY;
    struct buf raw = {0};
    struct answer answer;
    struct verdict verdict;
    sender->publish_tried = true;
    add_manifest(&raw, sender, now, expires);
    const struct outgoing outgoing = {sender, NULL, &raw,
                                      outgoing_postage(sender, 0, level_of(&sender->chain))};
    enum send_result result = outgoing_offer(&outgoing, &answer, error);
    if (result == SEND_OK && answer.reason != REASON_NONE)
        result =
            SEND_WAITING(error, "%s answered \"%s\"", sender->upstream.node->name, answer.text);
    if (result == SEND_OK) {
        log_detail(sender->log, "published the key's chain, at level %d", level_of(&sender->chain));
        sender->published = sender->chain;
        sender->expires = expires;
        sender->serial = next_serial(sender);
        result = send_or_stop(ingest_own_at(sender->config, buf_span(&raw),
                                            upstream_now(&sender->upstream), &verdict, error));
    } else if (result != SEND_STOP) {
        /* Whatever is wrong with the chain, the draft is not at fault. */
        result = SEND_WAIT;
        error_wrap(error, "cannot publish the key's chain");
    }
    buf_free(&raw);
    return result;
}

enum send_result publish_again(struct sender *sender, struct error *error)
{
    if (level_of(&sender->chain) == CHAIN_UNRIPE)
        return SEND_WAITING(error, "the key is not ripened; run: %s ripen", commands_ctl());
    return publish(sender, error);
}

static int level_demanded(const struct sender *sender, int min_ripe)
{
    int peers = sender->upstream.peer.offer.min_ripe;
    if (peers < 0 || min_ripe == CHAIN_UNRIPE)
        return CHAIN_UNRIPE;
    return peers > min_ripe ? peers : min_ripe;
}

enum send_result publish_ensure(struct sender *sender, int min_ripe, struct error *error)
{
    if (!learn(sender, error))
        return SEND_STOP;
    int level = level_of(&sender->chain), demanded = level_demanded(sender, min_ripe);
    if (level < demanded)
        return SEND_WAITING(error, "the key must be ripened to level %d; run: %s ripen --level %d",
                            demanded, commands_ctl(), demanded);
    int64_t now = upstream_now(&sender->upstream);
    if (sender->expires <= now)
        sender->published.count = 0;
    bool needed = publish_level(sender) < demanded;
    bool due = level != CHAIN_UNRIPE &&
               (publish_level(sender) < level || sender->expires < now + RENEW_DAYS_LEFT * DAY);
    if (!needed && (!due || sender->publish_tried))
        return SEND_OK;
    enum send_result result = publish(sender, error);
    if (needed || result != SEND_WAIT)
        return result;
    /* The chain that the peer holds still does for this draft. */
    log_notice(sender->log, "%s", error->text);
    return SEND_OK;
}
