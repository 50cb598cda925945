/* The removal of one of the user's groups, for good (UN-RFC 0013). */
#include "draft/managing.h"

static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    if (group_id_key_bound(draft.group))
        return error_set(error, EX_DATAERR,
                         "%.*s is bound to your key, which could never have another, so it is not "
                         "removed",
                         SPAN_ARG(draft.group));
    struct buf body = {0};
    bool passes = managing_foresee(c->spool, c->config, draft.group, &body, error) &&
                  managing_check_owner(buf_span(&body), draft.group, c->author, error) &&
                  managing_check_rules(c, draft.raw, error);
    buf_free(&body);
    return passes;
}

const struct draft_kind kind_removal = {
    .name = "removal",
    .label = "removal",
};

const struct composer composer_removal = {
    .check = check,
};
