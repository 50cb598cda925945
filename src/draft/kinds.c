#include "draft/kinds.h"

#define KIND_ROW(name) &kind_##name,
#define COMPOSER_ROW(name) &composer_##name,
static const struct draft_kind *const kinds[] = {DRAFT_KINDS(KIND_ROW)};
static const struct composer *const composers[] = {DRAFT_KINDS(COMPOSER_ROW)};

const struct draft_kind *kinds_at(size_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index] : NULL;
}

const struct composer *kinds_composer(const struct draft_kind *kind)
{
    size_t row = 0;
    while (row < COUNT_OF(kinds) - 1 && kinds[row] != kind)
        row++;
    return composers[row];
}

/* The first release stored no kind, and its five can be told from their text. */
const struct draft_kind *kinds_of_text(struct span text)
{
    struct article draft;
    if (!verdict_ok(article_split(text, &draft)))
        return NULL;
    if (draft.control.len)
        return span_is(draft.verb, "cancel") ? &kind_cancel : NULL;
    return draft.kind == KIND_REACTION ? &kind_reaction
           : draft.supersedes.len      ? &kind_edit
           : draft.kind == KIND_CHAT   ? &kind_chat
                                       : &kind_post;
}

const struct draft_kind *kinds_of(const struct queued *queued)
{
    if (!queued->kind.len)
        return kinds_of_text(buf_span(&queued->text));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_is(buf_span(&queued->kind), kinds[i]->name))
            return kinds[i];
    return NULL;
}
