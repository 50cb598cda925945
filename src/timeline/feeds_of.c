#include "timeline/feeds_of.h"

#include "article/json.h"
#include "choices/follows.h"
#include "spool/groups.h"
#include "spool/known.h"

json_t *feeds_of_load_profile(struct spool *spool, const char *fingerprint)
{
    char *id = mem_printf("profile@%s", fingerprint);
    struct manifest *skipped = known_manifest(spool, span_of(id));
    const struct manifest *manifest =
        skipped ? skipped : groups_manifest(spool, groups_find(spool, span_of(id)));
    json_t *profile = manifest ? json_incref(json_object_get(manifest->json, "profile")) : NULL;
    manifest_free(skipped);
    free(id);
    return profile;
}

static bool lists_fingerprint(const struct key *keys, size_t count, const char *fingerprint)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key_fingerprint(&keys[i]).text, fingerprint) == 0)
            return true;
    return false;
}

/* A profile can name anybody's group, so the group must name the person too. */
static bool is_feed_of(struct spool *spool, struct span id, const char *person)
{
    const struct manifest *held = groups_manifest(spool, groups_find(spool, id));
    struct manifest *known = held ? NULL : known_manifest(spool, id);
    const struct manifest *feed = held ? held : known;
    bool is_theirs = feed && span_is(feed->view, "feed") && feed->type != GROUP_CLOSED &&
                     (lists_fingerprint(&feed->owner, feed->has_owner, person) ||
                      lists_fingerprint(feed->moderators.keys, feed->moderators.count, person) ||
                      lists_fingerprint(feed->posters.keys, feed->posters.count, person));
    manifest_free(known);
    return is_theirs;
}

/* Maps the Group ID of each feed to a followed person whose it is. */
static json_t *find_feeds(struct spool *spool, const struct choices *choices)
{
    json_t *found = json_object();
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_FOLLOWED_PEOPLE, &each);) {
        json_t *profile = feeds_of_load_profile(spool, each.key);
        const json_t *named = json_object_get(profile, "feeds");
        for (size_t i = 0; i < json_array_size(named); i++) {
            const json_t *id = json_array_get(named, i);
            if (is_feed_of(spool, json_span(id), each.key))
                json_object_set_new(found, json_string_value(id), json_string(each.key));
        }
        char *personal = mem_printf("feed@%s", each.key);
        json_object_set_new(found, personal, json_string(each.key));
        free(personal);
        json_decref(profile);
        groups_trim(spool);
    }
    return found;
}

static bool differs(const struct choices *choices, json_t *feeds)
{
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_FOLLOWED_GROUPS, &each);)
        if (*each.value && !json_object_get(feeds, each.key))
            return true;
    for (void *at = json_object_iter(feeds); at; at = json_object_iter_next(feeds, at))
        if (follows_would_add(choices, json_object_iter_key(at)))
            return true;
    return false;
}

struct feed_refresh {
    json_t *feeds;
    const struct choices *before;
};

/* A follow that has been made or undone since the feeds were found is left as it is. */
static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct feed_refresh *refresh = context;
    json_t *feeds = refresh->feeds;
    (void)error;
    for (struct choices_entry each = {0};
         choices_next(refresh->before, CHOICE_FOLLOWED_GROUPS, &each);)
        if (*each.value && !json_object_get(feeds, each.key) &&
            span_is(span_of(choices_get(choices, CHOICE_FOLLOWED_GROUPS, each.key)), each.value))
            choices_remove(choices, CHOICE_FOLLOWED_GROUPS, each.key);
    for (void *at = json_object_iter(feeds); at; at = json_object_iter_next(feeds, at)) {
        const char *person = json_string_value(json_object_iter_value(at));
        if (choices_get(choices, CHOICE_FOLLOWED_PEOPLE, person))
            follows_add_feed_of(choices, person, json_object_iter_key(at));
    }
    return true;
}

bool feeds_of_refresh(const char *state_dir, struct choices *choices, struct error *error)
{
    if (!choices_count(choices, CHOICE_FOLLOWED_PEOPLE))
        return true;
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct feed_refresh refresh = {find_feeds(spool, choices), choices};
    bool sound =
        spool_close(spool, error) &&
        (!differs(choices, refresh.feeds) || (choices_change(state_dir, change, &refresh, error) &&
                                              choices_load(choices, state_dir, error)));
    json_decref(refresh.feeds);
    return sound;
}
