#include "render/access.h"

#include "private/closed.h"
#include "rules/manifests.h"
#include "spool/machinery.h"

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
    return manifest && manifest->type != GROUP_INBOX && !span_is(manifest->view, "data") &&
           !machinery_includes(spool, group);
}

struct group *access_next(struct spool *spool, const char *after)
{
    struct group *group = groups_next(spool, after);
    while (group && is_machinery(span_of(group->id.text))) {
        struct group_id last;
        struct span id = span_of(group->id.text);
        /* There is a ripe@ for every author: pass over them all in one step. */
        snprintf(last.text, sizeof last.text, "%.*s@~", SPAN_ARG(group_id_name(id)));
        group = groups_next(spool, last.text);
    }
    return group;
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
    case GROUP_CLOSED:
        return closed_is_member_by_now(spool, group, user) ? 'y' : 'n';
    default:
        return 'n';
    }
}
