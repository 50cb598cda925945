#include "pull/sent.h"

#include "base/plural.h"
#include "catalog/who.h"
#include "identity/identity.h"
#include "peer/gap.h"
#include "peer/request.h"
#include "private/mailbox.h"
#include "private/opening.h"
#include "pull/peers.h"
#include "pull/visit.h"
#include "rules/candidate.h"

enum { ASKED_AT_ONCE = 64 };

struct sent_hunt {
    struct pull *pull;
    const struct key_pair *user;
    const char *inbox;     /* to list; or NULL */
    struct msgid_list ids; /* that no peer has given yet */
    uint64_t kept;
    bool is_answered;
    struct peer peer;
};

static bool list(struct sent_hunt *hunt)
{
    peer_send(&hunt->peer, "NEWNEWS %s 20200101 000000 GMT", hunt->inbox);
    return request_read_ids(&hunt->peer, &hunt->ids);
}

static bool take(struct sent_hunt *hunt, const struct msgid *id, struct span raw,
                 struct error *error)
{
    struct candidate *came = candidate_new(id, raw);
    candidate_examine(came, false);
    bool kept = false;
    bool sound = !verdict_ok(came->verdict) || !came->article.dated ||
                 mailbox_keep_if_sent(hunt->pull->config->state_dir, hunt->user, &came->article,
                                      &kept, error);
    hunt->kept += kept;
    candidate_free(came);
    return sound;
}

/* Leaves in hunt->ids those that the peer has not given.  False only for a failure of ours. */
static bool ask(struct sent_hunt *hunt, struct error *error)
{
    struct msgid_list *ids = &hunt->ids;
    struct buf raw = {0};
    size_t left = 0;
    bool sound = true;
    for (size_t next = 0, asked = 0; next < ids->count; next++) {
        bool goes_on = sound && !hunt->peer.failure;
        while (goes_on && asked < ids->count && asked < next + ASKED_AT_ONCE)
            request_article(&hunt->peer, &ids->items[asked++]);
        if (goes_on && request_read(&hunt->peer, "ARTICLE", &raw, NULL) == REQUEST_CAME)
            sound = take(hunt, &ids->items[next], buf_span(&raw), error);
        else
            ids->items[left++] = ids->items[next];
    }
    ids->count = left;
    buf_free(&raw);
    return sound;
}

/* One peer at a time, so that no more of them learn of our interest than must. */
static bool go_round(struct sent_hunt *hunt, struct error *error)
{
    struct pull *pull = hunt->pull;
    bool sound = peers_reach(pull, error);
    for (size_t i = 0; sound && i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        if (hunt->inbox ? hunt->is_answered : !hunt->ids.count)
            break;
        if (!visit_is_usable(visit) ||
            (hunt->inbox && !carries_group(&visit->carries, span_of(hunt->inbox))))
            continue;
        gap_leave(&visit->node);
        hunt->peer = (struct peer){0};
        if (peer_open(&hunt->peer, &visit->node, &(struct peer_options){0}) &&
            (!hunt->inbox || list(hunt)))
            sound = ask(hunt, error);
        hunt->is_answered = !hunt->peer.failure;
        if (hunt->peer.failure)
            log_notice(pull->log, "%s: sent mail: %s", visit->node.name, hunt->peer.error.text);
        peer_close(&hunt->peer);
    }
    free(hunt->ids.items);
    return sound;
}

bool sent_fetch(struct pull *pull, const struct key_pair *user, const struct msgid *ids,
                size_t count, struct error *error)
{
    struct sent_hunt hunt = {pull, .user = user};
    for (size_t i = 0; i < count; i++)
        msgid_list_add(&hunt.ids, ids[i]);
    return !count || go_round(&hunt, error);
}

bool sent_search(struct pull *pull, const char *who, struct error *error)
{
    const struct config *config = pull->config;
    struct reading_state reader;
    struct who recipient;
    if (!reading_key_state(config->state_dir, &reader, error) ||
        !reading_key_require(&reader, error))
        return false;
    struct reading_key *key = opening_unlock(config, false, error);
    bool found = who_resolve(config, key, span_of(who), &recipient, error);
    reading_key_free(key);
    if (!found)
        return false;
    struct identity identity = identity_of(config);
    struct key_pair user;
    char *inbox = mem_printf("inbox@%s", recipient.fingerprint.text);
    struct sent_hunt hunt = {pull, &user, .inbox = inbox};
    bool done = identity_unlock(&identity, IDENTITY_AUTHOR, &user, error) == IDENTITY_FOUND &&
                peers_prepare(pull, error) && go_round(&hunt, error) &&
                (hunt.is_answered || error_set(error, EX_TEMPFAIL, "no peer has listed %s", inbox));
    if (done)
        log_notice(pull->log, "%s of yours to %s added to " MAILBOX_GROUP,
                   plural(hunt.kept, "letter").text, recipient.fingerprint.text);
    key_pair_wipe(&user);
    identity_forget(&identity);
    free(inbox);
    return done;
}
