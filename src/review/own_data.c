#include "review/own_data.h"

#include "files/archived.h"
#include "rules/policy.h"
#include "spool/envelopes.h"
#include "spool/lists.h"

static bool is_own_data(struct spool *spool, const struct viewer *viewer, const char *archive,
                        const struct held *held)
{
    const struct article *article = &held->article;
    const struct policy policy = {.archive = archive, .choices = viewer->choices};
    if ((viewer->has_user && key_equal(&article->author, &viewer->user)) ||
        policy_archives(&policy, article->group) ||
        (archived_any(&policy.choices) && archived_has(&policy.choices, spool, article)))
        return true;
    if (article->kind == KIND_ENCRYPTED || article_kind_is_control(article->kind))
        return envelopes_any(spool, article->group);
    return viewer->has_user && lists_number(spool, LIST_REPLIES, &held->entry.id);
}

size_t own_data_keep(struct spool *spool, const struct viewer *viewer, const char *archive,
                     const struct held *held)
{
    return is_own_data(spool, viewer, archive, held)
               ? articles_keep_spare(spool, &held->entry, buf_span(&held->raw))
               : 0;
}
