#include "ingest/expiry.h"

#include "base/clock.h"
#include "base/map.h"
#include "files/archived.h"
#include "nntp/wildmat.h"
#include "rules/replies.h"
#include "rules/rulebook.h"
#include "spool/aside.h"
#include "spool/compaction.h"
#include "spool/deferred.h"
#include "spool/envelopes.h"
#include "spool/forget.h"
#include "spool/left_out.h"
#include "spool/lists.h"
#include "spool/refusals.h"
#include "spool/skips.h"

enum { ROW_OCTETS = 400, KEY_BOUND_GRACE_DAYS = 30 };

/* One session.  The first only reads, with no room, and stops at the first thing that is due.  So
 * nothing is written unless something is. */
struct sweep {
    struct expiry *expiry;
    struct policy policy; /* with what the user has chosen to keep */
    struct spool *spool;
    int64_t now;
    size_t room;
    bool unfinished;
    struct group_id after; /* the last group that is done with */
};

static bool may_go_on(struct sweep *sweep)
{
    sweep->unfinished = !sweep->room;
    return sweep->room && spool_ok(sweep->spool);
}

static void spend(struct sweep *sweep, size_t octets)
{
    sweep->room -= octets < sweep->room ? octets : sweep->room;
}

/* A key-bound group goes altogether, some time after its manifest ran out (UN-RFC 0029). */
static bool has_lapsed(const struct sweep *sweep, const struct group *group)
{
    return sweep->expiry->clock_trusted && group_id_key_bound(span_of(group->id.text)) &&
           (!group->has_manifest || group->expires <= sweep->now - KEY_BOUND_GRACE_DAYS * DAY);
}

/* The posts of the user's closed groups stay, since they may not be had again.  So do those of a
 * group that only came because the user asked for a post of it. */
static bool is_left_out(const struct sweep *sweep, const struct group *group)
{
    struct span id = span_of(group->id.text);
    return !wildmat_match(span_of(sweep->policy.keep), id) &&
           !policy_stores(&sweep->policy, sweep->spool, id) && !envelopes_any(sweep->spool, id) &&
           !aside_is_marked(sweep->spool, &group->manifest_id);
}

static void find_kept(const struct sweep *sweep, struct group *group, struct msgid_list *kept)
{
    if (group->removed || !has_lapsed(sweep, group))
        msgid_list_add(kept, group->manifest_id);
    if (!group->removed && !has_lapsed(sweep, group))
        rulebook_add_kept(sweep->spool, group, kept);
}

static bool only_manifest_is_old(const struct sweep *sweep, const struct group *group,
                                 int64_t before)
{
    struct msgid_list old = {0};
    articles_dated_before(sweep->spool, group, before, 2, &old);
    bool only = !old.count || (old.count == 1 && msgid_equal(old.items, &group->manifest_id));
    free(old.items);
    return only;
}

static bool is_ignored(const struct choices *choices, const struct article *article)
{
    struct msgid root = msgid_of(article_root(article));
    return choices_get(choices, CHOICE_IGNORED_KEYS, key_fingerprint(&article->author).text) ||
           choices_get(choices, CHOICE_IGNORED_THREADS, msgid_format(&root).text);
}

/* A reply is not in its list yet if a pull was cut short, or the key has been imported since. */
static bool is_wanted_reply(const struct sweep *sweep, const struct entry *entry)
{
    bool listed = lists_number(sweep->spool, LIST_REPLIES, &entry->id);
    if (!listed && !article_kind_is_text(entry->kind))
        return false;
    struct held held;
    bool wanted = articles_load(sweep->spool, &entry->id, &held) &&
                  (listed || replies_answers(sweep->spool, &held.article, &sweep->policy.user)) &&
                  !is_ignored(&sweep->policy.choices, &held.article);
    articles_release(&held);
    return wanted;
}

static bool is_spared(const struct sweep *sweep, const struct msgid *id)
{
    struct held held = {0};
    const struct policy *policy = &sweep->policy;
    bool spared = (policy->has_user && articles_find(sweep->spool, id, &held.entry) &&
                   (policy_spares_own(policy, &held.entry.author, held.entry.kind) ||
                    is_wanted_reply(sweep, &held.entry))) ||
                  (archived_any(&policy->choices) && articles_load(sweep->spool, id, &held) &&
                   policy_spares(policy, sweep->spool, &held.article));
    articles_release(&held);
    return spared;
}

/* What is spared of a removed group could not be exported and restored without its manifests. */
static void keep_manifests_for_spared(const struct sweep *sweep, const struct group *group,
                                      struct msgid_list *kept)
{
    struct msgid_list all = {0};
    struct entry entry;
    bool any_spared = false;
    articles_dated_before(sweep->spool, group, INT64_MAX, SIZE_MAX, &all);
    for (size_t i = 0; i < all.count && !any_spared; i++)
        any_spared = is_spared(sweep, &all.items[i]);
    for (size_t i = 0; i < all.count && any_spared; i++)
        if (articles_find(sweep->spool, &all.items[i], &entry) && entry.kind == KIND_MANIFEST)
            msgid_list_add(kept, entry.id);
    free(all.items);
}

/* A shared post stays for its usual time, also in a group that the user leaves out. */
static bool is_shown_for_share(const struct sweep *sweep, const struct group *group,
                               const struct msgid *id)
{
    struct entry entry;
    return !group->removed && !has_lapsed(sweep, group) &&
           lists_number(sweep->spool, LIST_TIMELINE, id) &&
           articles_find(sweep->spool, id, &entry) &&
           (!sweep->expiry->clock_trusted ||
            entry.date >= policy_window(&sweep->policy, group, sweep->now));
}

/* The oldest articles that are due: all, or more than this session has room to remove. */
static struct msgid_list find_due(const struct sweep *sweep, struct group *group, int64_t before)
{
    struct msgid_list kept = {0}, due = {0};
    struct map kept_ids = {0};
    find_kept(sweep, group, &kept);
    if (group->removed)
        keep_manifests_for_spared(sweep, group, &kept);
    for (size_t i = 0; i < kept.count; i++)
        map_add(&kept_ids, msgid_span(&kept.items[i]));
    size_t wanted = sweep->room / ROW_OCTETS + 2, seen = 0;
    for (size_t max = kept.count + wanted; due.count < wanted; max *= 2) {
        struct msgid_list old = {0};
        articles_dated_before(sweep->spool, group, before, max, &old);
        for (; seen < old.count; seen++)
            if (!map_get(&kept_ids, msgid_span(&old.items[seen])) &&
                !is_spared(sweep, &old.items[seen]) &&
                !is_shown_for_share(sweep, group, &old.items[seen]))
                msgid_list_add(&due, old.items[seen]);
        free(old.items);
        if (old.count < max)
            break;
    }
    map_free(&kept_ids, NULL);
    free(kept.items);
    return due;
}

/* So that pull/past.h fetches its articles again if the group is ever kept again. */
static void note_left_out(const struct sweep *sweep, const struct group *group,
                          const struct msgid *article)
{
    left_out_add(sweep->spool, group);
    skips_note_group(sweep->spool, span_of(group->id.text), article);
}

static void sweep_group(struct sweep *sweep, struct group *group)
{
    const struct policy *policy = &sweep->policy;
    bool whole = group->removed || has_lapsed(sweep, group);
    bool left_out = !whole && is_left_out(sweep, group);
    if (!whole && !left_out && !sweep->expiry->clock_trusted)
        return;
    int64_t before = whole || left_out ? INT64_MAX : policy_window(policy, group, sweep->now);
    if ((!whole && only_manifest_is_old(sweep, group, before)) ||
        policy_archives(policy, span_of(group->id.text)))
        return;
    /* Without its manifest there is no telling which pins count, so nothing may go. */
    if (!whole && group->has_manifest && !groups_manifest(sweep->spool, group))
        return;
    enum fate fate = group->removed ? FATE_REMOVED : left_out ? FATE_ABSENT : FATE_EXPIRED;
    int64_t remember_until =
        policy_memory_of(policy, before < sweep->now ? before : sweep->now, sweep->now);
    struct msgid_list old = find_due(sweep, group, before);
    for (size_t i = 0; i < old.count && may_go_on(sweep); i++) {
        if (whole && !group->removed)
            groups_clear_manifest(group);
        if (left_out && i == 0)
            note_left_out(sweep, group, old.items);
        spend(sweep, ROW_OCTETS +
                         articles_remove(sweep->spool, group, &old.items[i], fate, remember_until));
        sweep->expiry->articles++;
    }
    free(old.items);
}

static bool give_up_if_due(void *context, const struct deferral *deferral)
{
    struct sweep *sweep = context;
    const struct policy *policy = &sweep->policy;
    if (deferral->since >= policy_window(policy, NULL, sweep->now))
        return true;
    if (!may_go_on(sweep))
        return false;
    deferred_remove(sweep->spool, deferral);
    refusals_add(sweep->spool, &deferral->origin, &deferral->id,
                 verdict_refuse(REASON_DATE, "what it waited for did not come within the window"),
                 sweep->now, policy_memory(policy, sweep->now));
    spend(sweep, ROW_OCTETS + deferral->octets);
    sweep->expiry->given_up++;
    return true;
}

static void sweep_all(struct sweep *sweep)
{
    bool trusted = sweep->expiry->clock_trusted;
    sweep->unfinished = false;
    for (struct group *group; (group = groups_next(sweep->spool, sweep->after.text));) {
        sweep_group(sweep, group);
        if (sweep->unfinished)
            return;
        sweep->after = group->id;
        groups_trim(sweep->spool);
    }
    if (trusted)
        deferred_walk(sweep->spool, NULL, give_up_if_due, sweep);
    while (trusted && !sweep->unfinished && forget_is_due(sweep->spool, sweep->now) &&
           may_go_on(sweep))
        spend(sweep,
              ROW_OCTETS * forget_due(sweep->spool, sweep->now, sweep->room / ROW_OCTETS + 1));
}

static bool sweep_until_done(struct sweep *sweep, struct error *error)
{
    const struct expiry *expiry = sweep->expiry;
    sweep->spool = spool_open_to_read(expiry->state_dir, error);
    while (sweep->spool) {
        sweep_all(sweep);
        if (!spool_close(sweep->spool, error))
            return false;
        if (!sweep->unfinished)
            return true;
        sweep->spool = spool_open_to_shrink(expiry->state_dir, &sweep->room, error);
    }
    return false;
}

bool expiry_run(struct expiry *expiry, struct error *error)
{
    /* Read afresh: the user may have archived something while a long pull ran. */
    struct sweep sweep = {.expiry = expiry, .policy = *expiry->policy, .now = clock_now()};
    if (expiry->no_later_than && expiry->no_later_than < sweep.now)
        sweep.now = expiry->no_later_than;
    sweep.policy.choices = (struct choices){0};
    bool done =
        policy_load_choices(&sweep.policy, expiry->state_dir, error) &&
        policy_load_user(&sweep.policy, expiry->state_dir, error) &&
        sweep_until_done(&sweep, error) &&
        compaction_run(expiry->state_dir, !expiry->articles && !expiry->is_requested, error);
    policy_free(&sweep.policy);
    return done;
}
