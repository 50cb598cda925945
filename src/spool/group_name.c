#include "spool/group_name.h"

#include "base/commands.h"
#include "spool/known.h"

#include <ctype.h>

enum { CANDIDATES_SHOWN = 4 };

struct name_search {
    struct spool *spool;
    group_name_filter *eligible;
    bool with_known;
    struct group_id found[CANDIDATES_SHOWN + 1];
    size_t count;
};

/* Empty if typed is too long to be a group's name, or holds a NUL. */
static struct group_id lower_case(struct span typed)
{
    struct group_id id = {{0}};
    if (typed.len <= GROUP_ID_MAX && !span_has(typed, '\0'))
        for (size_t i = 0; i < typed.len; i++)
            id.text[i] = (char)tolower((unsigned char)typed.data[i]);
    return id;
}

bool group_name_parse(struct span typed, struct group_id *id)
{
    *id = lower_case(typed);
    char *dot = strrchr(id->text, '.');
    if (dot && !strchr(id->text, '@'))
        *dot = '@';
    return group_id_valid(span_of(id->text));
}

static bool is_eligible(const struct name_search *search, struct group *group)
{
    if (!group || !search->eligible)
        return group && group->has_manifest;
    /* Any number of groups can share a name, and the caller may be using other manifests. */
    bool in_use = group->manifest, eligible = search->eligible(search->spool, group);
    if (!eligible && !in_use)
        groups_unload(group);
    return eligible;
}

static bool goes_on(const struct name_search *search, const struct group_id *id, const char *name)
{
    return search->count < COUNT_OF(search->found) && group_id_named(span_of(id->text), name);
}

static void search_by_name(struct name_search *search, struct span typed)
{
    struct spool *spool = search->spool;
    struct group_id name = lower_case(typed), id = name;
    size_t len = strlen(id.text);
    if (len > GROUP_NAME_MAX)
        return;
    id.text[len] = '@';
    for (struct group *group = groups_next(spool, id.text);
         group && goes_on(search, &group->id, name.text);
         group = groups_next(spool, group->id.text))
        if (is_eligible(search, group))
            search->found[search->count++] = group->id;
    while (search->with_known && known_next(spool, &id) && goes_on(search, &id, name.text))
        if (!is_eligible(search, groups_find(spool, span_of(id.text))))
            search->found[search->count++] = id;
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
    else
        error_set(error, EX_DATAERR, "no group %.*s is %s lists them", SPAN_ARG(typed),
                  commands_in(search->with_known ? "known; unseen-ctl groups --all"
                                                 : "held; unseen-ctl groups")
                      .text);
    buf_free(&list);
}

/* True if exactly one group is found. */
static bool run(struct name_search *search, struct span typed, struct error *error)
{
    struct group_id id;
    if (group_name_parse(typed, &id) &&
        (is_eligible(search, groups_find(search->spool, span_of(id.text))) ||
         (search->with_known && known_has(search->spool, span_of(id.text)))))
        search->found[search->count++] = id;
    else if (!span_has(typed, '@'))
        search_by_name(search, typed);
    if (search->count != 1)
        explain(search, typed, error);
    return search->count == 1;
}

bool group_name_is_ambiguous(struct spool *spool, struct span typed, group_name_filter *eligible)
{
    struct name_search search = {.spool = spool, .eligible = eligible};
    struct error reason;
    return !run(&search, typed, &reason) && search.count;
}

struct group *group_name_find(struct spool *spool, struct span typed, group_name_filter *eligible,
                              struct error *error)
{
    struct name_search search = {.spool = spool, .eligible = eligible};
    return run(&search, typed, error) ? groups_find(spool, span_of(search.found[0].text)) : NULL;
}

size_t group_name_find_known(struct spool *spool, struct span typed, struct group_id *id,
                             struct error *error)
{
    struct name_search search = {.spool = spool, .with_known = true};
    if (run(&search, typed, error))
        *id = search.found[0];
    return search.count;
}
