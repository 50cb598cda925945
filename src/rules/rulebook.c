#include "rules/rulebook.h"

#include "base/clock.h"
#include "base/text.h"
#include "rules/cancels.h"
#include "rules/comments.h"
#include "rules/councils.h"
#include "rules/epochs.h"
#include "rules/manifests.h"
#include "rules/pins.h"
#include "rules/posting.h"
#include "rules/reactions.h"
#include "rules/removal.h"
#include "rules/shares.h"
#include "spool/reports.h"

/* clang-format off */
static const struct kind_rules rows[] = {
    {.kind = KIND_POST,      .check = posting_check_text,      .apply = shares_apply},
    {.kind = KIND_CHAT,      .check = posting_check_text,      .apply = shares_apply},
    {.kind = KIND_SHARE,     .check = posting_check_text,      .apply = shares_apply},
    {.kind = KIND_REACTION,  .check = reactions_check,         .apply = reactions_apply},
    {.kind = KIND_ENCRYPTED, .check = posting_check_encrypted},

    /* A manifest wakes its group by itself: a council's does so only once it counts. */
    {"manifest",       .check = manifests_check,       .apply = manifests_apply,
        .takes = TAKES_NOTHING, .stands_alone = true,
        .state = STATE_ALWAYS, .add_kept = councils_add_kept},
    {"rmgroup",        .check = removal_check,         .apply = removal_apply,
        .takes = TAKES_NOTHING, .stands_alone = true, .wakes_group = true, .removes_group = true},
    {"cancel",         .check = cancels_check,         .apply = cancels_apply},
    {"pin",            .check = pins_check,            .apply = pins_apply,
        .sets = true, .waivable = true, .state = STATE_WHILE_IN_FORCE, .add_kept = pins_add_kept},
    {"unpin",          .check = pins_check,            .apply = pins_apply,
        .waivable = true, .state = STATE_WHILE_IN_FORCE},
    {"comments-close", .check = comments_check_marker, .apply = comments_apply_marker,
        .sets = true},
    {"comments-open",  .check = comments_check_marker, .apply = comments_apply_marker},
    {"key-update",     .check = epochs_check_update,   .apply = epochs_apply_update,
        .takes = TAKES_ANYTHING, .wakes_group = true, .has_envelopes = true,
        .state = STATE_ALWAYS, .add_kept = epochs_add_kept},
    {"key-grant",      .check = epochs_check_grant,
        .takes = TAKES_ANYTHING, .wakes_group = true, .has_envelopes = true},
};
/* clang-format on */

static struct verdict refuse_unknown(struct trial *trial)
{
    (void)trial;
    return verdict_refuse(REASON_SYNTAX, "its Control header is not one that we know");
}

static const struct kind_rules unknown = {.verb = "", .check = refuse_unknown};

static bool fits(enum takes takes, struct span argument)
{
    struct span word;
    if (takes == TAKES_ONE_WORD)
        return text_next_word(&argument, &word) && !argument.len;
    return takes == TAKES_ANYTHING || !argument.len;
}

const struct kind_rules *rulebook_find_control(struct span control)
{
    struct span verb;
    text_next_word(&control, &verb);
    for (const struct kind_rules *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->verb && span_is(verb, row->verb) && fits(row->takes, text_trim(control)))
            return row;
    return &unknown;
}

const struct kind_rules *rulebook_find(const struct article *article)
{
    for (const struct kind_rules *row = rows; row < rows + COUNT_OF(rows); row++)
        if (!row->verb && row->kind == article->kind)
            return row;
    return rulebook_find_control(article->control);
}

void rulebook_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept)
{
    for (const struct kind_rules *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->add_kept)
            row->add_kept(spool, group, kept);
    reports_add_lasting(spool, group, clock_now(), kept);
}
