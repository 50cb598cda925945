#include "files/archived.h"

#include "spool/lineage.h"

bool archived_any(const struct choices *choices)
{
    return choices_count(choices, CHOICE_ARCHIVED) ||
           choices_count(choices, CHOICE_ARCHIVED_THREADS);
}

bool archived_has(const struct choices *choices, struct spool *spool, const struct article *article)
{
    struct msgid first = article_first_version(article);
    if (choices_get(choices, CHOICE_ARCHIVED, msgid_format(&first).text))
        return true;
    if (!choices_count(choices, CHOICE_ARCHIVED_THREADS))
        return false;
    struct msgid thread = lineage_thread_of(spool, article);
    return choices_get(choices, CHOICE_ARCHIVED_THREADS, msgid_format(&thread).text) != NULL;
}
