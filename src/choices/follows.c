#include "choices/follows.h"

#include "base/mem.h"

bool follows_would_add(const struct choices *choices, const char *group)
{
    return !choices_get(choices, CHOICE_FOLLOWED_GROUPS, group) &&
           !choices_get(choices, CHOICE_UNFOLLOWED_GROUPS, group) &&
           !choices_get(choices, CHOICE_UNSUBSCRIBED, group);
}

bool follows_add_feed_of(struct choices *choices, const char *fingerprint, const char *group)
{
    return follows_would_add(choices, group) &&
           choices_set(choices, CHOICE_FOLLOWED_GROUPS, group, span_of(fingerprint));
}

bool follows_add_person(struct choices *choices, const char *fingerprint, struct span label)
{
    char *feed = mem_printf("feed@%s", fingerprint);
    bool is_new = !choices_get(choices, CHOICE_FOLLOWED_PEOPLE, fingerprint);
    if (is_new || label.len)
        choices_set(choices, CHOICE_FOLLOWED_PEOPLE, fingerprint, label);
    bool added = follows_add_feed_of(choices, fingerprint, feed);
    free(feed);
    return is_new || added;
}

bool follows_remove_person(struct choices *choices, const char *fingerprint)
{
    struct choices_entry next = {0};
    for (bool more = choices_next(choices, CHOICE_FOLLOWED_GROUPS, &next); more;) {
        struct choices_entry each = next;
        more = choices_next(choices, CHOICE_FOLLOWED_GROUPS, &next);
        if (strcmp(each.value, fingerprint) == 0)
            choices_remove(choices, CHOICE_FOLLOWED_GROUPS, each.key);
    }
    return choices_remove(choices, CHOICE_FOLLOWED_PEOPLE, fingerprint);
}

bool follows_add_group(struct choices *choices, const char *group)
{
    choices_remove(choices, CHOICE_UNFOLLOWED_GROUPS, group);
    bool was_unsubscribed = choices_remove(choices, CHOICE_UNSUBSCRIBED, group);
    return choices_set(choices, CHOICE_FOLLOWED_GROUPS, group, SPAN("")) || was_unsubscribed;
}

bool follows_remove_group(struct choices *choices, const char *group)
{
    choices_set(choices, CHOICE_UNFOLLOWED_GROUPS, group, SPAN(""));
    return choices_remove(choices, CHOICE_FOLLOWED_GROUPS, group);
}
