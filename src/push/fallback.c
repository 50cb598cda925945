#include "push/fallback.h"

#include "peer/nodes.h"
#include "push/deliver.h"

/* What one node holds of our chain says nothing about the next. */
static void turn_to(struct sender *sender, const struct config_peer *node)
{
    upstream_hang_up(&sender->upstream);
    sender->upstream = (struct upstream){.node = node};
    sender->chain_known = sender->publish_tried = false;
    sender->published.count = 0;
    sender->expires = 0;
}

static bool another_may_take(const struct job *job, enum send_result result)
{
    return result == SEND_REFUSE && (job->files_refused || (job->group_refused && !job->submitted));
}

/* The first `likely` nodes are chosen or known to carry the group, and so worth waiting for. */
static enum send_result try_each(struct job *job, const struct peer_list *nodes, size_t likely,
                                 struct error *error)
{
    struct sender *sender = job->sender;
    const struct config_peer *first = sender->upstream.node;
    struct error away = {0}, cause;
    for (size_t i = 0; i < nodes->count; i++) {
        if (address_equal(&nodes->items[i].address, &first->address))
            continue;
        log_detail(sender->log, "%s; trying %s", error->text, nodes->items[i].name);
        turn_to(sender, &nodes->items[i]);
        if (!upstream_dial(&sender->upstream, &cause)) {
            away = i < likely ? cause : away;
            continue;
        }
        job->group_refused = job->files_refused = false;
        enum send_result result = deliver_draft(job, error);
        if (!another_may_take(job, result))
            return result;
    }
    turn_to(sender, first);
    if (!away.status)
        return SEND_REFUSE;
    cause = *error;
    return SEND_WAITING(error, "%s, and another node that may take it is away: %s", cause.text,
                        away.text);
}

enum send_result fallback_deliver(struct job *job, struct peer_list *others, struct error *error)
{
    struct sender *sender = job->sender;
    const struct config_peer *first = sender->upstream.node;
    enum send_result result = deliver_draft(job, error);
    struct article article;
    if (!first->listed || !another_may_take(job, result) ||
        !verdict_ok(article_split(buf_span(&job->queued.article), &article)))
        return result;
    struct peer_list nodes = {0};
    struct error cause;
    size_t likely;
    if (nodes_for_group(sender->config, sender->log, article.group, &nodes, &likely, &cause)) {
        result = try_each(job, &nodes, likely, error);
    } else {
        *error = cause;
        result = SEND_STOP;
    }
    peer_list_free(sender->upstream.node == first ? &nodes : others);
    if (nodes.count)
        *others = nodes;
    return result;
}
