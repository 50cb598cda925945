#include "pull/subscribed.h"

#include "nntp/wildmat.h"
#include "pull/peers.h"
#include "pull/visit.h"

static void add_if_left_out(const struct policy *policy, const char *asked, bool own,
                            const char *group, struct buf *wildmat)
{
    struct span id = span_of(group);
    if (!wildmat_match(span_of(asked), id) &&
        own == (policy->has_user && group_id_belongs_to(id, &policy->user)))
        buf_printf(wildmat, "%s%s", wildmat->len ? "," : "", group);
}

/* Adds to wildmat the choices that `asked` leaves out: the user's own groups, or the rest. */
static void add_left_out(const struct policy *policy, const char *asked, bool own,
                         struct buf *wildmat)
{
    const struct choices *choices = &policy->choices;
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_SUBSCRIBED, &each);)
        add_if_left_out(policy, asked, own, each.key, wildmat);
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_FOLLOWED_GROUPS, &each);)
        if (!choices_get(choices, CHOICE_SUBSCRIBED, each.key) &&
            !choices_get(choices, CHOICE_UNSUBSCRIBED, each.key))
            add_if_left_out(policy, asked, own, each.key, wildmat);
}

static bool fetch(struct pull *pull, const struct policy *policy, bool own, struct error *error)
{
    struct side_visits visits = {0};
    struct buf wildmat = {0};
    add_left_out(policy, pull->config->groups, own, &wildmat);
    bool any = wildmat.len > 0, reached = !any || peers_reach(pull, error);
    for (size_t i = 0; any && reached && i < pull->visit_count; i++) {
        struct visit *first = pull->visits[i];
        buf_truncate(&wildmat, 0);
        add_left_out(policy, first->node.groups, own, &wildmat);
        if (wildmat.len && !peers_has_own_groups(pull->config, &first->node))
            visit_again(first,
                        (struct side_visit){own ? VISIT_OWN_GROUPS : VISIT_SUBSCRIBED,
                                            .groups = buf_text(&wildmat)},
                        &visits);
    }
    buf_free(&wildmat);
    return reached && visit_require_any(&visits, "the groups that are asked for by name", error);
}

bool subscribed_fetch(struct pull *pull, struct error *error)
{
    struct policy with_user = pull->ingest.policy;
    if (pull->options.groups_given || (!choices_count(&with_user.choices, CHOICE_SUBSCRIBED) &&
                                       !choices_count(&with_user.choices, CHOICE_FOLLOWED_GROUPS)))
        return true;
    return policy_load_user(&with_user, pull->config->state_dir, error) &&
           fetch(pull, &with_user, false, error) && fetch(pull, &with_user, true, error);
}
