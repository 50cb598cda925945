#include "pull/follow_plan.h"

#include "article/json.h"
#include "base/clock.h"
#include "choices/follows.h"
#include "nntp/wildmat.h"
#include "rules/policy.h"
#include "spool/known.h"
#include "spool/lineage.h"
#include "spool/lists.h"
#include "timeline/feeds_of.h"

#include <stdio.h>

enum { COVER_PROFILES = 200, COVER_AVATARS = 32, COVER_FEEDS = 16 };

/* Nodes limit how many manifests a reader gets in a minute, so the rest wait for the next pull. */
enum { MOST_FOLLOWS = 500, MOST_TARGETS = 1000 };

enum { ROW_OCTETS = 512 };

struct planning {
    struct follow_plan *plan;
    struct policy policy;
    struct spool *spool;
    struct fingerprints people;   /* whose profiles are wanted */
    struct fingerprints pictured; /* and whose avatars */
};

static struct group_id group_of(const char *name, const char *fingerprint)
{
    struct group_id id;
    snprintf(id.text, sizeof id.text, "%s@%.*s", name, FINGERPRINT_LENGTH, fingerprint);
    return id;
}

static void want_manifest(struct planning *p, struct span id)
{
    struct follow_plan *plan = p->plan;
    const struct group *held = groups_find(p->spool, id);
    struct manifest *skipped = known_manifest(p->spool, id);
    struct manifest_request request = {.has_last = skipped || (held && held->has_manifest)};
    SPAN_COPY(request.group.text, id);
    if (skipped)
        request.last = skipped->id;
    else if (held)
        request.last = held->manifest_id;
    manifest_free(skipped);
    plan->manifests = mem_grow(plan->manifests, plan->manifest_count, sizeof request);
    plan->manifests[plan->manifest_count++] = request;
}

static bool is_pulled(const struct planning *p, const char *group)
{
    return wildmat_match(span_of(p->plan->config->groups), span_of(group));
}

static void want_person(struct planning *p, const char *fingerprint)
{
    fingerprints_add(&p->people, span_of(fingerprint));
    json_t *profile = feeds_of_load_profile(p->spool, fingerprint);
    const json_t *named = json_object_get(profile, "feeds");
    for (size_t i = 0; i < json_array_size(named); i++)
        if (!is_pulled(p, json_string_value(json_array_get(named, i))))
            want_manifest(p, json_span(json_array_get(named, i)));
    json_decref(profile);
    groups_trim(p->spool);
}

/* The user's own feed is left out, since it would tell whose follows the others are. */
static void plan_source(struct planning *p, const struct list_source *source)
{
    struct follow_plan *plan = p->plan;
    struct span id = span_of(source->group.text), owner = group_id_fingerprint(id);
    if (!source->whole || !group_id_named(id, "feed") || !carries_group(plan->carries, id) ||
        (p->policy.has_user && group_id_belongs_to(id, &p->policy.user)) ||
        plan->followed.count == MOST_FOLLOWS)
        return;
    bool is_new = !source->asked_at;
    bool wants_pins = is_new && is_pulled(p, source->group.text);
    bool wants_profile = choices_get(&p->policy.choices, CHOICE_FOLLOWED_PEOPLE, owner.data) &&
                         (is_new || (source->asked_at / DAY != plan->now / DAY &&
                                     !is_pulled(p, group_of("profile", owner.data).text)));
    if (wants_pins)
        fingerprints_add(&plan->pinning, owner);
    if (wants_profile)
        want_person(p, owner.data);
    if (wants_profile && is_new)
        fingerprints_add(&p->pictured, owner);
    if (wants_pins || wants_profile)
        fingerprints_add(&plan->followed, owner);
}

static void plan_shares(struct planning *p)
{
    struct follow_plan *plan = p->plan;
    for (struct list_item item = {0};
         plan->shares.count < MOST_TARGETS &&
         lists_seek(p->spool, LIST_OPEN_SHARES, item.number + 1, false, &item);) {
        struct held share;
        if (articles_load(p->spool, &item.id, &share) &&
            carries_group(plan->carries, share.article.share_group)) {
            struct msgid target = msgid_of(share.article.share_of);
            struct entry entry;
            msgid_list_add(&plan->shares, item.id);
            if (!articles_find(p->spool, &target, &entry) &&
                lineage_resolve(p->spool, 0, &target, &entry) != STANDING_HELD)
                msgid_list_add(&plan->targets, target);
        }
        articles_release(&share);
    }
}

static void plan_looked_up(struct planning *p)
{
    for (struct choices_entry each = {0};
         choices_next(&p->policy.choices, CHOICE_LOOKED_UP, &each);)
        if (strcmp(each.value, FOLLOWS_DUE) == 0 &&
            carries_group(p->plan->carries, span_of(group_of("profile", each.key).text))) {
            fingerprints_add(&p->plan->looked_up, span_of(each.key));
            fingerprints_add(&p->people, span_of(each.key));
            fingerprints_add(&p->pictured, span_of(each.key));
        }
}

static void plan_all(struct planning *p)
{
    for (struct list_source each = {0}; lists_next_source(p->spool, LIST_TIMELINE, &each);)
        plan_source(p, &each);
    plan_shares(p);
    plan_looked_up(p);
    cover_widen(&p->plan->pinning, p->spool, "feed", COVER_FEEDS);
    cover_widen(&p->people, p->spool, "ripe", COVER_PROFILES);
    cover_widen(&p->pictured, p->spool, "ripe", COVER_AVATARS);
    for (size_t i = 0; i < p->people.count; i++)
        want_manifest(p, span_of(group_of("profile", p->people.items[i].text).text));
    for (size_t i = 0; i < p->pictured.count; i++)
        want_manifest(p, span_of(group_of("avatar", p->pictured.items[i].text).text));
}

bool follow_plan_make(struct follow_plan *plan, struct error *error)
{
    const char *state_dir = plan->config->state_dir;
    struct planning p = {.plan = plan, .policy = policy_of(plan->config)};
    if (policy_load_choices(&p.policy, state_dir, error) &&
        policy_load_user(&p.policy, state_dir, error))
        p.spool = spool_open_to_read(state_dir, error);
    if (p.spool)
        plan_all(&p);
    free(p.people.items);
    free(p.pictured.items);
    policy_free(&p.policy);
    return p.spool && spool_close(p.spool, error);
}

void follow_plan_free(struct follow_plan *plan)
{
    free(plan->manifests);
    free(plan->pinning.items);
    free(plan->followed.items);
    free(plan->targets.items);
    free(plan->shares.items);
    free(plan->looked_up.items);
}

bool follow_plan_is_empty(const struct follow_plan *plan)
{
    return !plan->manifest_count && !plan->pinning.count && !plan->targets.count;
}

static bool note_asked(void *context, struct choices *choices, struct error *error)
{
    const struct fingerprints *keys = context;
    (void)error;
    for (size_t i = 0; i < keys->count; i++)
        choices_set(choices, CHOICE_LOOKED_UP, keys->items[i].text,
                    span_of(clock_format_iso(clock_now()).text));
    return true;
}

bool follow_plan_record(const struct follow_plan *plan, struct error *error)
{
    const char *state_dir = plan->config->state_dir;
    struct fingerprints looked_up = plan->looked_up;
    if (looked_up.count && !choices_change(state_dir, note_asked, &looked_up, error))
        return false;
    size_t rows = plan->followed.count + plan->shares.count;
    if (!rows)
        return true;
    struct spool *spool = spool_open_to_write(state_dir, rows * ROW_OCTETS, error);
    if (!spool)
        return false;
    for (size_t i = 0; i < plan->followed.count; i++) {
        struct list_source source;
        if (lists_find_source(spool, LIST_TIMELINE,
                              span_of(group_of("feed", plan->followed.items[i].text).text),
                              &source) &&
            source.whole) {
            source.asked_at = plan->now;
            lists_put_source(spool, LIST_TIMELINE, &source);
        }
    }
    for (size_t i = 0; i < plan->shares.count; i++)
        lists_drop(spool, LIST_OPEN_SHARES, &plan->shares.items[i]);
    return spool_close(spool, error);
}
