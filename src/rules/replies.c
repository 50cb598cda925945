#include "rules/replies.h"

#include "rules/edits.h"

bool replies_answers(struct spool *spool, const struct article *article, const struct key *author)
{
    struct msgid id;
    struct entry entry;
    for (struct span rest = article->references, word; span_next_word(&rest, &word);)
        if (msgid_parse(word, &id) &&
            (articles_find(spool, &id, &entry) ||
             edits_resolve(spool, 0, &id, &entry) == STANDING_HELD) &&
            key_equal(&entry.author, author))
            return true;
    return false;
}
