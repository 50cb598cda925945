#include "catalog/starters.h"

#include "render/local.h"

#define PROJECT "@ph5fc5hop5232qsz"

/* What the official client gives a new user, without the site, and their earlier names. */
static const char *const starters[] = {
    "unseenet" PROJECT,           "unseenet.announce" PROJECT,
    "unseenet.help" PROJECT,      "unseenet.help.news" PROJECT,
    "unseenet.chat" PROJECT,      "test.unseenet" PROJECT,
    "unseenet.test" PROJECT,      "demo.unseenet.feed@lcgptqqjydt2sevj",
    "unseenet.demo.feed" PROJECT,
};

static bool has_imported(const struct choices *choices)
{
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_SUBSCRIBED, &each);)
        if (strcmp(each.value, CHOICES_IMPORTED) == 0)
            return true;
    return false;
}

static bool is_starter(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(starters); i++)
        if (strcmp(id, starters[i]) == 0)
            return true;
    return false;
}

static bool is_local(const struct group_summary *group)
{
    return local_named(span_of(group->id.text)) != NULL;
}

void starters_narrow(const struct catalog *catalog, struct group_summaries *groups)
{
    struct group_summaries all = *groups;
    bool takes_starters = !has_imported(&catalog->choices);
    *groups = (struct group_summaries){mem_alloc(all.count, sizeof *all.items), 0};
    /* Readers keep this order, so the local groups come first. */
    for (size_t i = 0; i < all.count; i++)
        if (is_local(&all.items[i]))
            groups->items[groups->count++] = all.items[i];
    for (struct group_summary *group = all.items; group < all.items + all.count; group++) {
        if (is_local(group))
            continue;
        if (choices_get(&catalog->choices, CHOICE_SUBSCRIBED, group->id.text) ||
            (takes_starters && is_starter(group->id.text)))
            groups->items[groups->count++] = *group;
        else
            buf_free(&group->title);
    }
    free(all.items);
}
