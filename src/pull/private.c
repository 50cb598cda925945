#include "pull/private.h"

#include "base/commands.h"
#include "base/plural.h"
#include "catalog/private_news.h"
#include "identity/identity.h"
#include "peer/gap.h"
#include "people/key_groups.h"
#include "private/opening.h"
#include "pull/inbox.h"
#include "pull/last_posts.h"
#include "pull/own_groups.h"
#include "pull/peers.h"
#include "pull/sent.h"
#include "pull/visit.h"

/* Nodes from the list come and go, so the failure of one is no error while others remain. */
static void tell_of_failure(const struct pull *pull, bool listed, const struct error *cause)
{
    if (listed)
        log_notice(pull->log, "%s", cause->text);
    else
        log_failure(pull->log, cause);
}

/* Every peer is asked, as for public articles: one alone could withhold a message. */
static bool fetch_mail(struct pull *pull, const struct key *owner, struct error *error)
{
    if (!peers_reach(pull, error))
        return false;
    pull->private.wants_mail = true;
    pull->private.owner = *owner;
    const char *state_dir = pull->config->state_dir;
    struct mailbox_manifest newest = {0};
    bool answered = false, reached = false, fetched = false, listed = false;
    struct error cause = {0};
    error_set(error, EX_CONFIG, "no peer carries inboxes, so no private mail can come");
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *public = pull->visits[i];
        reached = reached || public->opened;
        if (!public->opened || public->failure == PEER_WRONG_KEY ||
            !carries_group(&public->carries, span_of(group_id_make("inbox", owner).text)))
            continue;
        if (cause.status)
            tell_of_failure(pull, listed, &cause);
        listed = public->node.listed;
        cause.status = EX_OK;
        struct inbox_visit visit = {state_dir, &public->node, owner, .full = pull->options.full};
        gap_leave(visit.node);
        if (inbox_fetch(&visit, &cause)) {
            fetched = true;
        } else {
            error_wrap(&cause, "%s: private mail", visit.node->name);
            *error = cause;
            if (cause.status == EX_IOERR)
                return false;
        }
        pull->private.stored += visit.stored;
        answered = answered || visit.has_answered;
        if (visit.manifest.serial > newest.serial)
            newest = visit.manifest;
    }
    if (fetched && cause.status)
        tell_of_failure(pull, listed, &cause);
    return (fetched || !reached) && (!answered || mailbox_note_manifest(state_dir, newest, error));
}

/* The key is unlocked only if something waits, which spares an idle pull the time. */
static bool open_waiting(struct pull *pull, struct error *error)
{
    const char *state_dir = pull->config->state_dir;
    struct opening opening;
    struct private_counts counts;
    if (!opening_run(state_dir, NULL, &opening, error) || !opening_count(state_dir, &counts, error))
        return false;
    if (!counts.unopened)
        return true;
    struct identity identity = identity_of(pull->config);
    struct key_pair user;
    struct error cause = {.text = "there is no passphrase_file or passphrase_command"};
    bool unlocked = passphrase_is_unattended(identity.source) &&
                    identity_unlock(&identity, IDENTITY_AUTHOR, &user, &cause) == IDENTITY_FOUND;
    identity_forget(&identity);
    struct private_news news = {0};
    bool sound = !unlocked || (private_news_start(&news, state_dir, error) &&
                               opening_run(state_dir, &user, &opening, error) &&
                               private_news_count(&news, pull->config, pull->log, &user, error));
    if (sound && unlocked && pull->options.private_half)
        sound = sent_fetch(pull, &user, opening.mail.lacking, opening.mail.lacking_count, error);
    key_pair_wipe(&user);
    pull->private.mail = opening.mail.messages + news.replies;
    pull->private.submissions = news.submissions;
    pull->private.unreadable = opening.mail.unreadable;
    pull->private.posts = opening.posts;
    if (!unlocked) {
        pull->private.unopened = counts.unopened;
        log_notice(
            pull->log, "%s to be opened (%s); run: %s private open",
            plural_of(counts.unopened, "private article waits", "private articles wait").text,
            cause.text, commands_ctl());
    }
    return sound;
}

/* The mail of an inbox that another client has made would expire on the nodes.  So it is stored,
 * sealed, even before "private on". */
static bool fetch_for_found_inbox(struct pull *pull, struct error *error)
{
    struct key user;
    bool found;
    if (!key_groups_load_found_inbox(pull->config->state_dir, &user, &found, error) ||
        (found && !fetch_mail(pull, &user, error)))
        return false;
    if (pull->private.stored)
        log_notice(pull->log, "%s; to read your mail, run: %s private on",
                   plural_of(pull->private.stored, "letter has come", "letters have come").text,
                   commands_ctl());
    return true;
}

static bool pull_mail(struct pull *pull, struct error *error)
{
    struct reading_state reader;
    struct error later;
    if (!reading_key_state(pull->config->state_dir, &reader, error))
        return false;
    pull->private.started = reader.started;
    if (!reader.started)
        return fetch_for_found_inbox(pull, error);
    bool fetched = !reader.wants_mail || fetch_mail(pull, &reader.owner, error);
    if (last_posts_fetch(pull, &later) && open_waiting(pull, &later))
        return fetched;
    if (!fetched)
        log_failure(pull->log, error);
    *error = later;
    return false;
}

bool private_pull(struct pull *pull, struct error *error)
{
    struct error first;
    bool found = own_groups_find(pull, &first);
    if (!pull_mail(pull, error))
        return false;
    if (!found)
        *error = first;
    return found;
}

bool private_open(struct pull *pull, struct error *error)
{
    struct reading_state reader;
    return reading_key_state(pull->config->state_dir, &reader, error) &&
           (!reader.started || open_waiting(pull, error));
}
