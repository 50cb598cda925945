#include "pull/own_groups.h"

#include "article/json.h"
#include "base/clock.h"
#include "identity/identity.h"
#include "peer/gap.h"
#include "peer/request.h"
#include "people/from_state.h"
#include "people/key_groups.h"
#include "private/mailbox.h"
#include "pull/peers.h"
#include "pull/visit.h"

struct findings {
    struct pull *pull;
    struct key user;
    bool answered;      /* by at least one peer, in full */
    struct batch found; /* manifests that the user has signed */
};

static void keep_if_users(struct findings *findings, const struct group_id *asked, struct span raw)
{
    struct candidate *came = candidate_new(NULL, raw);
    candidate_examine(came, false);
    if (verdict_ok(came->verdict) && came->manifest && span_is(came->article.group, asked->text) &&
        key_equal(&came->article.author, &findings->user))
        batch_add(&findings->found, came);
    else
        candidate_free(came);
}

/* Each group has a request of its own, since a node may take no more than one. */
static bool ask(struct findings *findings, struct peer *peer)
{
    const char *name;
    struct buf raw = {0};
    bool complete = true;
    for (size_t i = 0; (name = group_id_key_bound_name(i)); i++)
        request_manifests(
            peer, &(struct manifest_request){.group = group_id_make(name, &findings->user)}, 1);
    for (size_t i = 0, answers; complete && (name = group_id_key_bound_name(i)); i++) {
        struct group_id asked = group_id_make(name, &findings->user);
        enum request_answer answer = request_read_count(peer, 1, &answers) && answers
                                         ? request_read(peer, "XUN-MANIFESTS", &raw, NULL)
                                         : REQUEST_FAILED;
        if (answer == REQUEST_CAME)
            keep_if_users(findings, &asked, buf_span(&raw));
        complete = answer < REQUEST_WITHHELD;
    }
    buf_free(&raw);
    return complete;
}

/* Every peer is asked, since few carry avatars and sites. */
static void ask_peers(struct findings *findings)
{
    const struct pull *pull = findings->pull;
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *reached = pull->visits[i];
        if (!visit_is_usable(reached) || reached->carries.no_key_bound ||
            !reached->peer.offer.manifests)
            continue;
        struct peer peer;
        gap_leave(&reached->node);
        if (peer_open(&peer, &reached->node, &(struct peer_options){0}) && ask(findings, &peer))
            findings->answered = true;
        else if (peer.failure)
            log_notice(pull->log, "%s: your key's groups: %s", reached->node.name, peer.error.text);
        peer_close(&peer);
    }
}

static const struct manifest *newest_named(const struct findings *findings, const char *name)
{
    const struct manifest *newest = NULL;
    for (size_t i = 0; i < findings->found.count; i++) {
        const struct candidate *each = findings->found.items[i];
        if (group_id_named(each->article.group, name) &&
            (!newest || each->manifest->serial > newest->serial))
            newest = each->manifest;
    }
    return newest;
}

static bool remember(void *context, struct upkeep *upkeep, struct error *error)
{
    const struct findings *findings = context;
    const struct manifest *inbox = newest_named(findings, "inbox");
    const struct manifest *state = newest_named(findings, "state");
    for (size_t i = 0; i < findings->found.count; i++)
        key_groups_note(upkeep, buf_span(&findings->found.items[i]->raw));
    key_groups_set_asked(upkeep, clock_now());
    if (key_groups_wants_state(upkeep))
        key_groups_set_state(upkeep, json_member_span(state ? state->json : NULL, "state"));
    if (!inbox)
        return true;
    key_groups_set_inbox_found(upkeep);
    return mailbox_note_manifest(findings->pull->config->state_dir, mailbox_manifest_of(inbox),
                                 error);
}

static bool forget_state(void *context, struct upkeep *upkeep, struct error *error)
{
    (void)context, (void)error;
    key_groups_set_state(upkeep, SPAN(""));
    return true;
}

static bool import_state(const struct pull *pull, const struct upkeep *upkeep, struct error *error)
{
    struct identity identity = identity_of(pull->config);
    struct key_pair user;
    struct error cause;
    bool unlocked = identity_unlock(&identity, IDENTITY_AUTHOR, &user, &cause) == IDENTITY_FOUND;
    identity_forget(&identity);
    if (!unlocked)
        log_notice(pull->log,
                   "your subscriptions and contacts wait for a pull that has the passphrase (%s)",
                   cause.text);
    bool done =
        !unlocked ||
        (from_state_store(pull->config, pull->log, key_groups_state(upkeep), &user, error) &&
         upkeep_change(pull->config->state_dir, &upkeep->user, forget_state, NULL, error));
    key_pair_wipe(&user);
    return done;
}

static bool find_anew(struct findings *findings, struct upkeep *upkeep, struct error *error)
{
    const char *state_dir = findings->pull->config->state_dir;
    if (!peers_reach(findings->pull, error))
        return false;
    ask_peers(findings);
    upkeep_free(upkeep);
    return (!findings->answered ||
            upkeep_change(state_dir, &findings->user, remember, findings, error)) &&
           upkeep_load(upkeep, state_dir, &findings->user, error);
}

bool own_groups_find(struct pull *pull, struct error *error)
{
    const char *state_dir = pull->config->state_dir;
    struct findings findings = {.pull = pull};
    struct upkeep upkeep;
    enum identity_status status =
        identity_public(state_dir, IDENTITY_AUTHOR, &findings.user, error);
    if (status != IDENTITY_FOUND)
        return status != IDENTITY_FAILED;
    bool done =
        upkeep_load(&upkeep, state_dir, &findings.user, error) &&
        (!key_groups_must_ask(&upkeep, clock_now()) || find_anew(&findings, &upkeep, error)) &&
        (!key_groups_state(&upkeep).len || import_state(pull, &upkeep, error));
    upkeep_free(&upkeep);
    batch_free(&findings.found);
    return done;
}
