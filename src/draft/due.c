#include "draft/due.h"

#include "base/clock.h"
#include "draft/claiming.h"
#include "draft/store.h"
#include "identity/identity.h"
#include "manage/change.h"
#include "people/key_groups.h"
#include "private/mailbox.h"

enum { RETRY_DAYS = 90 }; /* for a renewal that was refused, or that the user dropped */

struct round {
    const struct config *config;
    struct upkeep *upkeep;
    int64_t now;
    bool has_inbox; /* that the user wants to keep */
    struct mailbox_manifest inbox;
};

static bool look_around(struct round *round, struct error *error)
{
    struct reading_state reader;
    if (!reading_key_state(round->config->state_dir, &reader, error))
        return false;
    round->has_inbox =
        reader.started ? reader.wants_mail : key_groups_has_found_inbox(round->upkeep);
    struct spool *spool = spool_open_to_read(round->config->state_dir, error);
    if (!spool)
        return false;
    key_groups_read_spool(round->upkeep, spool);
    round->inbox = mailbox_manifest(spool);
    return spool_close(spool, error);
}

/* Queues a manifest for the group, unless such a draft waits or has just been refused.  *is_new
 * says whether there was none at all. */
static bool queue(const struct round *round, const struct draft_kind *kind, const char *name,
                  const char *verb, bool *is_new, struct error *error)
{
    struct group_id id = group_id_make(name, &round->upkeep->user);
    enum store_presence presence;
    uint32_t number;
    if (!store_look_for(round->config->state_dir, kind, "Newsgroups", id.text, &presence, error))
        return false;
    *is_new = presence == STORE_ABSENT;
    char *text = mem_printf("Newsgroups: %s\r\nControl: manifest\r\nAction: %s your %s@\r\n\r\n",
                            id.text, verb, name);
    bool queued = presence >= STORE_JUST_REFUSED ||
                  store_draft(round->config, kind, NULL, span_of(text), &number, error);
    free(text);
    return queued;
}

/* A renewal that has come to nothing is tried again now and then, until the group has expired. */
static bool is_due(const struct key_group *group, int64_t now)
{
    return change_renewal_is_due(group->expires, now) &&
           (!group->queued || group->queued > now + DAY ||
            (group->queued < now - RETRY_DAYS * DAY && group->queued < group->expires));
}

static bool any_is_newly_due(const struct round *round)
{
    struct key_group group;
    const char *name;
    for (size_t i = 0; (name = group_id_key_bound_name(i)); i++)
        if (key_groups_find(round->upkeep, span_of(name), &group) && !group.queued &&
            is_due(&group, round->now))
            return true;
    return false;
}

/* Sets *all if the inbox is newly due. */
static bool queue_inbox(const struct round *round, bool *all, struct error *error)
{
    int64_t expires = round->inbox.expires;
    bool is_due = change_renewal_is_due(expires, round->now), is_new = false;
    bool renews = expires && (is_due || (*all && !key_groups_is_fresh(expires, round->now)));
    if (!round->has_inbox || !(renews || is_due || round->inbox.lacks_pdf))
        return true;
    bool queued = queue(round, &kind_inbox, "inbox", renews ? "renew" : "publish", &is_new, error);
    *all |= renews && is_new;
    return queued;
}

/* Each renewal tells the network that the key's holder is about.  So when one group falls due, all
 * are renewed, and that happens twice a year (UN-RFC 0029 section 11). */
static bool queue_groups(struct round *round, struct error *error)
{
    bool all = any_is_newly_due(round), done = queue_inbox(round, &all, error), is_new;
    struct key_group group;
    const char *name;
    for (size_t i = 0; done && (name = group_id_key_bound_name(i)); i++) {
        if (!key_groups_find(round->upkeep, span_of(name), &group) ||
            !(is_due(&group, round->now) ||
              (all && !group.queued && !key_groups_is_fresh(group.expires, round->now))))
            continue;
        done = queue(round, &kind_key_group, name, "renew", &is_new, error);
        key_groups_set_queued(round->upkeep, &group, round->now);
    }
    return done;
}

static bool queue_all(void *context, struct upkeep *upkeep, struct error *error)
{
    struct round *round = context;
    round->upkeep = upkeep;
    return look_around(round, error) && queue_groups(round, error) &&
           claiming_queue_due(round->config, upkeep, error);
}

bool due_queue(const struct config *config, struct error *error)
{
    struct key user;
    enum identity_status status = identity_public(config->state_dir, IDENTITY_AUTHOR, &user, error);
    if (status != IDENTITY_FOUND)
        return status != IDENTITY_FAILED;
    return upkeep_change(config->state_dir, &user, queue_all,
                         &(struct round){config, .now = clock_now()}, error);
}
