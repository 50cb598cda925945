#include "spool/group_name.h"

#include <ctype.h>

enum { CANDIDATES_SHOWN = 4 };

struct candidates {
    struct group *groups[CANDIDATES_SHOWN + 1];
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

static void consider(struct candidates *found, struct spool *spool, struct group *group,
                     group_name_filter *eligible)
{
    if (group && (eligible ? eligible(spool, group) : group->has_manifest))
        found->groups[found->count++] = group;
}

static struct candidates find_candidates(struct spool *spool, struct span typed,
                                         group_name_filter *eligible)
{
    struct candidates found = {0};
    struct group_id id, name = lower_case(typed);
    if (group_name_parse(typed, &id))
        consider(&found, spool, groups_find(spool, span_of(id.text)), eligible);
    if (found.count || span_has(typed, '@'))
        return found;
    char *start = mem_printf("%s@", name.text);
    for (struct group *group = groups_next(spool, start);
         group && found.count < COUNT_OF(found.groups) &&
         group_id_named(span_of(group->id.text), name.text);
         group = groups_next(spool, group->id.text))
        consider(&found, spool, group, eligible);
    free(start);
    return found;
}

bool group_name_is_ambiguous(struct spool *spool, struct span typed, group_name_filter *eligible)
{
    return find_candidates(spool, typed, eligible).count > 1;
}

struct group *group_name_find(struct spool *spool, struct span typed, group_name_filter *eligible,
                              struct error *error)
{
    struct candidates found = find_candidates(spool, typed, eligible);
    if (found.count == 1)
        return found.groups[0];
    struct buf list = {0};
    for (size_t i = 0; i < found.count; i++)
        buf_printf(&list, "%s%s", i ? ", " : "",
                   i < CANDIDATES_SHOWN ? found.groups[i]->id.text : "and more");
    typed = span_head(typed, GROUP_ID_MAX);
    if (found.count)
        error_set(error, EX_DATAERR, "several groups are named %.*s; give one of %s",
                  SPAN_ARG(typed), buf_text(&list));
    else
        error_set(error, EX_DATAERR, "no group %.*s is held; unseen-ctl groups lists them",
                  SPAN_ARG(typed));
    buf_free(&list);
    return NULL;
}
