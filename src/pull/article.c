#include "pull/article.h"

#include "base/commands.h"
#include "peer/nodes.h"
#include "private/originals.h"
#include "pull/visit.h"
#include "spool/lineage.h"
#include "spool/mail.h"

struct article_request {
    struct pull *pull;
    struct msgid id;
    struct held held; /* its newest version, if raw is not empty */
    bool was_here;    /* it is remembered as gone */
};

static bool look_up(struct article_request *request, struct error *error)
{
    struct spool *spool = spool_open_to_read(request->pull->config->state_dir, error);
    if (!spool)
        return false;
    struct entry entry;
    bool is_mail = mail_find(spool, &request->id, &(struct mail){0});
    struct held *held = &request->held;
    request->was_here = is_mail || articles_find(spool, &request->id, &entry);
    if (!is_mail && lineage_resolve(spool, 0, &request->id, &entry) == STANDING_HELD)
        request->was_here = !articles_load(spool, &entry.id, held);
    if (!spool_close(spool, error) ||
        (is_mail && !originals_load(request->pull->config, true, &request->id, &held->raw, error)))
        return false;
    if (is_mail && !verdict_ok(article_parse(buf_span(&held->raw), &held->article)))
        buf_free(&held->raw);
    return true;
}

static bool explain_absence(const struct article_request *request, size_t first_visit,
                            struct error *error)
{
    const struct pull *pull = request->pull;
    struct msgid_text name = msgid_format(&request->id);
    bool came = request->was_here;
    int status = EX_UNAVAILABLE;
    for (size_t i = first_visit; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        came = came || visit->fetched;
        if (visit->failure)
            log_error(pull->log, "%s: %s", visit->node.name, visit->error.text);
        if (visit->failure)
            status = visit->error.status;
    }
    if (came)
        return error_set(error, EX_DATAERR, "%s is not held; for the reason, run: %s why '%s'",
                         name.text, commands_ctl(), name.text);
    return error_set(error, status, "no peer %shas %s",
                     status == EX_UNAVAILABLE ? "" : "that answered ", name.text);
}

/* One peer at a time, so that no more of them learn of our interest than must. */
static bool obtain(struct article_request *request, struct error *error)
{
    struct pull *pull = request->pull;
    size_t first_visit = pull->visit_count;
    bool sound = look_up(request, error);
    const struct msgid_list ids = {.items = &request->id, .count = 1};
    for (size_t i = 0;
         sound && !request->held.raw.len && !request->was_here && i < pull->peers.count; i++) {
        pull->visits = mem_grow(pull->visits, pull->visit_count, sizeof(struct visit *));
        pull->visits[pull->visit_count] =
            visit_fetch(pull, &pull->peers.items[i], VISIT_ARTICLE, &ids);
        pull->visit_count++;
        sound = look_up(request, error);
    }
    return sound && (request->held.raw.len || explain_absence(request, first_visit, error));
}

bool article_pull(struct pull *pull, const struct msgid *id, struct error *error)
{
    struct article_request asked = {pull, .id = *id}, shared = {.pull = pull};
    /* The user has named it, so neither "groups" nor "keep" nor an earlier refusal keeps it out. */
    pull->ingest.policy.keep = "*";
    pull->options.retry_refused = true;
    struct peer_list peers = {0};
    bool done = nodes_peers(pull->config, pull->log, true, &peers, error);
    for (size_t i = 0; i < peers.count; i++) {
        struct config_peer peer = peers.items[i];
        peer.groups = "*";
        peer_list_add(&pull->peers, &peer);
    }
    peer_list_free(&peers);
    done = done && obtain(&asked, error) && files_pull_article(pull, &asked.held.article, error);
    if (done && msgid_parse(asked.held.article.share_of, &shared.id))
        done = obtain(&shared, error) && files_pull_article(pull, &shared.held.article, error);
    articles_release(&asked.held);
    articles_release(&shared.held);
    return done;
}
