#include "render/access.h"

#include "rules/manifests.h"

#include <stdio.h>

static bool is_machinery(struct span id)
{
    return group_id_key_bound(id) && !group_id_named(id, "feed");
}

bool access_is_listed(struct spool *spool, struct group *group)
{
    if (!group || is_machinery(span_of(group->id.text)))
        return false;
    const struct manifest *manifest = groups_manifest(spool, group);
    return manifest && manifest->type != GROUP_INBOX && !span_is(manifest->view, "data");
}

struct group *access_next(struct spool *spool, const char *after)
{
    struct group *group = groups_next(spool, after);
    while (group && !access_is_listed(spool, group)) {
        struct group_id last = group->id;
        struct span id = span_of(group->id.text);
        /* There is a ripe@ for every author: pass over them all in one step. */
        if (is_machinery(id))
            snprintf(last.text, sizeof last.text, "%.*s@~", SPAN_ARG(group_id_name(id)));
        group = groups_next(spool, last.text);
    }
    return group;
}

static struct group *find_exactly(struct spool *spool, struct span id)
{
    struct group *group = group_id_valid(id) ? groups_find(spool, id) : NULL;
    return access_is_listed(spool, group) ? group : NULL;
}

static struct group *find_dotted(struct spool *spool, struct span name)
{
    if (name.len <= FINGERPRINT_LENGTH || name.data[name.len - FINGERPRINT_LENGTH - 1] != '.')
        return NULL;
    char *id = span_dup(name);
    id[name.len - FINGERPRINT_LENGTH - 1] = '@';
    struct group *group = find_exactly(spool, span_make(id, name.len));
    free(id);
    return group;
}

static struct group *find_only(struct spool *spool, struct span name)
{
    char *start = mem_printf("%.*s@", SPAN_ARG(name));
    struct group *first = access_next(spool, start);
    free(start);
    if (!first || !span_equal(group_id_name(span_of(first->id.text)), name))
        return NULL;
    const struct group *second = access_next(spool, first->id.text);
    return second && span_equal(group_id_name(span_of(second->id.text)), name) ? NULL : first;
}

struct group *access_find(struct spool *spool, struct span name)
{
    if (span_has(name, '@'))
        return find_exactly(spool, name);
    struct group *group = find_dotted(spool, name);
    return group ? group : find_only(spool, name);
}

char access_status(struct spool *spool, struct group *group, const struct key *user, int64_t now)
{
    const struct manifest *manifest = manifests_in_force(spool, group, now);
    if (!manifest || now >= manifest->expires || (user && manifest_lists(&manifest->banned, user)))
        return 'n';
    bool trusted = user && manifest_lets_post(manifest, user);
    switch (manifest->type) {
    case GROUP_OPEN:
        return 'y';
    case GROUP_MODERATED:
        return trusted ? 'y' : 'm';
    case GROUP_CHANNEL:
        return trusted || manifest->takes_comments ? 'y' : 'n';
    default:
        return 'n';
    }
}
