#include "rules/markers.h"

#include "base/text.h"
#include "rules/rulebook.h"

enum { MAX_NOTE_CHARACTERS = 256 };

struct verdict markers_check_argument(const struct trial *trial)
{
    struct span target = trial->article->argument;
    return verdict_require(span_starts(target, "<") && span_ends(target, ">"), REASON_SYNTAX,
                           "its Control header must name a Message-ID");
}

struct verdict markers_check_note(const struct trial *trial)
{
    struct span rest = text_trim(trial->article->body), line;
    size_t note = text_length(rest);
    while (span_next_line(&rest, &line))
        note -= rest.data != NULL; /* CRLF counts as one */
    return verdict_require(note <=
                               (trial->manifest->type == GROUP_CLOSED ? 0 : MAX_NOTE_CHARACTERS),
                           REASON_SYNTAX, "its note is too long for this group");
}

struct verdict markers_check_replaced(const struct trial *trial)
{
    struct versions replaced = article_versions(trial->article);
    struct verdict verdict = article_check_versions(trial->article);
    for (size_t i = 0; i < replaced.count && verdict_ok(verdict); i++) {
        struct held old;
        if (articles_load(trial->spool, &replaced.ids[i], &old) &&
            rulebook_find(&old.article)->check == trial->rules->check)
            verdict =
                verdict_require(old.entry.group == trial->group->index &&
                                    span_equal(old.article.argument, trial->article->argument),
                                REASON_PERMISSION, "it replaces a marker on another post");
        articles_release(&old);
    }
    return verdict;
}

void markers_apply(struct trial *trial, enum relation_kind kind)
{
    decisions_add(trial->spool, trial->group, kind, &trial->entry, trial->article,
                  trial->rules->sets);
}
