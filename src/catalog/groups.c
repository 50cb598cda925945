/* Finding and listing groups.  walk.c has the articles. */
#include "catalog/catalog.h"

#include "base/clock.h"
#include "catalog/group_name.h"
#include "catalog/inquiry.h"
#include "nntp/matcher.h"
#include "people/standing.h"
#include "render/about.h"
#include "render/access.h"

static struct group_summary mark_private(const struct inquiry *inquiry, bool is_private,
                                         struct group_summary summary)
{
    summary.is_private = is_private;
    summary.needs_login = is_private && inquiry->viewer.has_private && !inquiry->viewer.reading_key;
    return summary;
}

static struct group_summary summarise(const struct inquiry *inquiry, struct group *group)
{
    struct group_summary summary = {
        .id = group->id,
        .name = rendering_group_name(inquiry->catalog->style, group->id.text),
        .count = group->count,
        .low = overview_low(inquiry->spool, group),
        .high = group->high,
        .created = group->created};
    return mark_private(inquiry, groups_manifest(inquiry->spool, group)->type == GROUP_CLOSED,
                        summary);
}

static bool summarise_local(struct inquiry *inquiry, const struct local_group *local,
                            struct group_summary *summary)
{
    struct local_extent extent;
    if (!local->measure(&inquiry->local, &extent))
        return false;
    struct group_id name = rendering_group_name(inquiry->catalog->style, local->name);
    *summary = (struct group_summary){.id = name,
                                      .name = name,
                                      .count = extent.count,
                                      .low = extent.low,
                                      .high = extent.high,
                                      .status = local->status,
                                      .created = extent.created};
    *summary = mark_private(inquiry, local->needs_login, *summary);
    return true;
}

struct name_lookup {
    struct span name;
    struct group_summary *summary;
    bool found;
};

static bool look_up(struct inquiry *inquiry, void *context)
{
    struct name_lookup *lookup = context;
    const struct local_group *local = local_named(lookup->name);
    struct group *group = local ? NULL : group_name_find(inquiry->spool, lookup->name);
    if (group && !viewer_keeps(&inquiry->viewer, group->id.text))
        group = NULL;
    if (group)
        *lookup->summary = summarise(inquiry, group);
    lookup->found = group || (local && summarise_local(inquiry, local, lookup->summary));
    return false;
}

enum catalog_status catalog_find(struct catalog *catalog, struct span name,
                                 struct group_summary *group, struct error *error)
{
    struct name_lookup lookup = {name, group, false};
    if (!inquiry_run(catalog, (struct inquiry_work){look_up, .context = &lookup}, error))
        return CATALOG_FAILED;
    return lookup.found ? CATALOG_FOUND : CATALOG_NONE;
}

/* A search for the groups that match, which may take several sessions. */
struct group_search {
    struct span wildmat;
    struct matcher *matcher;
    bool is_for_ids; /* it has an "@", so it is matched against Group IDs in any style */
    struct group_id after;
    struct group_summaries *found;
    struct hierarchies hierarchies;
};

static void add_summary(struct group_summaries *groups, const struct group_summary *summary)
{
    groups->items = mem_grow(groups->items, groups->count, sizeof *summary);
    groups->items[groups->count++] = *summary;
}

static void consider(const struct inquiry *inquiry, struct group_search *search,
                     struct group *group)
{
    struct spool *spool = inquiry->spool;
    struct group_id name = search->is_for_ids
                               ? group->id
                               : rendering_group_name(inquiry->catalog->style, group->id.text);
    /* The name first, since the second test has to parse the manifest. */
    if (!matcher_matches(search->matcher, span_of(name.text)) ||
        !viewer_keeps(&inquiry->viewer, group->id.text) || !access_is_listed(spool, group))
        return;
    struct group_summary summary = summarise(inquiry, group);
    summary.status = access_status(spool, group, viewer_key(&inquiry->viewer), clock_now());
    about_add_title(&summary.title, groups_manifest(spool, group));
    summary.standing = standing_of(&search->hierarchies, span_of(group->id.text), NULL);
    add_summary(search->found, &summary);
}

static void consider_local(struct inquiry *inquiry, const struct group_search *search)
{
    for (const struct local_group *local = NULL; (local = local_next(local));) {
        struct group_summary summary;
        if (!matcher_matches(search->matcher, span_of(local->name)) ||
            !summarise_local(inquiry, local, &summary))
            continue;
        buf_add_text(&summary.title, local->title);
        add_summary(search->found, &summary);
    }
}

static bool is_one_name(struct span wildmat)
{
    for (const char *special = "*?[,!"; *special; special++)
        if (span_has(wildmat, *special))
            return false;
    return true;
}

static bool search_some(struct inquiry *inquiry, void *context)
{
    struct group_search *search = context;
    search->hierarchies.spool = inquiry->spool;
    /* Gnus asks for each of its groups by name. */
    if (is_one_name(search->wildmat)) {
        struct group *group = group_name_find(inquiry->spool, search->wildmat);
        if (group)
            consider(inquiry, search, group);
    } else {
        for (struct group *group; (group = access_next(inquiry->spool, search->after.text));) {
            consider(inquiry, search, group);
            search->after = group->id;
            groups_trim(inquiry->spool);
            if (inquiry_should_pause(inquiry))
                return true;
        }
    }
    consider_local(inquiry, search);
    return false;
}

/* With "@" in each pattern that ends in a fingerprint.  Free the result. */
static char *undotted(struct span wildmat)
{
    struct buf out = {0};
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);) {
        size_t start = out.len;
        buf_add(&out, pattern);
        group_id_undot(out.data + start);
        buf_add_text(&out, wildmat.data ? "," : "");
    }
    return out.data;
}

bool catalog_list(struct catalog *catalog, struct span wildmat, struct group_summaries *groups,
                  struct error *error)
{
    char *patterns = undotted(wildmat);
    wildmat = span_of(patterns);
    struct group_search search = {wildmat, matcher_for_wildmat(wildmat), span_has(wildmat, '@'),
                                  .found = groups,
                                  .hierarchies.root_group = catalog->config->root_list_group};
    *groups = (struct group_summaries){0};
    bool sound =
        inquiry_run(catalog, (struct inquiry_work){search_some, .context = &search}, error);
    matcher_free(search.matcher);
    hierarchy_free(&search.hierarchies);
    free(patterns);
    return sound;
}

void catalog_free(struct group_summaries *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        buf_free(&groups->items[i].title);
    free(groups->items);
    *groups = (struct group_summaries){0};
}
