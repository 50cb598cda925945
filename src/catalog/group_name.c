#include "catalog/group_name.h"

#include "article/link.h"
#include "base/commands.h"
#include "render/access.h"
#include "spool/known.h"

enum { CANDIDATES_SHOWN = 4, SHORTEST_ENDING = 4 };

struct name_search {
    struct spool *spool;
    enum group_scope scope;
    struct group_id found[CANDIDATES_SHOWN + 1];
    size_t count;
};

/* How the Group IDs start that a short form fits; "" if typed is none. */
static struct group_id start_of_ids(struct span typed)
{
    struct group_id start = link_fold_group(typed), none = {""};
    struct span text = span_of(start.text);
    if (span_has(text, '@'))
        return group_id_fingerprint(text).len >= SHORTEST_ENDING ? start : none;
    if (!text.len || text.len > GROUP_NAME_MAX || span_starts(text, "local."))
        return none;
    start.text[text.len] = '@';
    return start;
}

static bool is_held_in_scope(const struct name_search *search, struct group *group)
{
    if (!group || search->scope != GROUPS_OFFERED)
        return group && group->has_manifest;
    /* Any number of groups can share a name, and the caller may be using other manifests. */
    bool in_use = group->manifest, offered = access_is_listed(search->spool, group);
    if (!offered && !in_use)
        groups_unload(group);
    return offered;
}

static bool goes_on(const struct name_search *search, const struct group_id *id, const char *start)
{
    return search->count < COUNT_OF(search->found) && span_starts(span_of(id->text), start);
}

static void search_by_start(struct name_search *search, struct group_id start)
{
    struct spool *spool = search->spool;
    struct group_id id = start;
    for (struct group *group = groups_next(spool, start.text);
         group && goes_on(search, &group->id, start.text);
         group = groups_next(spool, group->id.text))
        if (is_held_in_scope(search, group))
            search->found[search->count++] = group->id;
    while (search->scope == GROUPS_KNOWN && known_next(spool, &id) &&
           goes_on(search, &id, start.text))
        if (!is_held_in_scope(search, groups_find(spool, span_of(id.text))))
            search->found[search->count++] = id;
}

static struct name_search search_in(struct spool *spool, struct span typed, enum group_scope scope)
{
    struct name_search search = {spool, .scope = scope};
    struct group_id id, start = start_of_ids(typed);
    if (link_read_group(typed, &id) &&
        (is_held_in_scope(&search, groups_find(spool, span_of(id.text))) ||
         (scope == GROUPS_KNOWN && known_has(spool, span_of(id.text)))))
        search.found[search.count++] = id;
    else if (*start.text)
        search_by_start(&search, start);
    return search;
}

static void explain(const struct name_search *search, struct span typed, struct error *error)
{
    struct buf list = {0};
    for (size_t i = 0; i < search->count; i++)
        buf_printf(&list, "%s%s", i ? ", " : "",
                   i < CANDIDATES_SHOWN ? search->found[i].text : "and more");
    typed = span_head(typed, GROUP_ID_MAX);
    if (search->count)
        error_set(error, EX_DATAERR, "several groups are named %.*s; give one of %s",
                  SPAN_ARG(typed), buf_text(&list));
    else if (span_starts(typed, "local.") && !span_has(typed, '@'))
        error_set(error, EX_DATAERR, "%.*s is a name for the leaf's own groups, not the network's",
                  SPAN_ARG(typed));
    else
        error_set(error, EX_DATAERR, "no group %.*s is %s; %s groups%s lists them", SPAN_ARG(typed),
                  search->scope == GROUPS_KNOWN ? "known" : "held", commands_ctl(),
                  search->scope == GROUPS_KNOWN ? " --all" : "");
    buf_free(&list);
}

size_t group_name_resolve(struct spool *spool, struct span typed, enum group_scope scope,
                          struct group_id *id, struct error *error)
{
    bool two_steps = scope == GROUPS_OFFERED_FIRST;
    struct name_search search = search_in(spool, typed, two_steps ? GROUPS_OFFERED : scope);
    if (two_steps && search.count != 1)
        search = search_in(spool, typed, GROUPS_KNOWN);
    if (search.count == 1)
        *id = search.found[0];
    else
        explain(&search, typed, error);
    return search.count;
}

struct group *group_name_find(struct spool *spool, struct span typed)
{
    struct name_search search = search_in(spool, typed, GROUPS_OFFERED);
    return search.count == 1 ? groups_find(spool, span_of(search.found[0].text)) : NULL;
}
