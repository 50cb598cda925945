#include "rules/replies.h"

#include "spool/lineage.h"

static bool names_post_by(struct spool *spool, struct span ids, const struct key *author)
{
    struct msgid id;
    struct entry entry;
    for (struct span word; span_next_word(&ids, &word);)
        if (msgid_parse(word, &id) &&
            (articles_find(spool, &id, &entry) ||
             lineage_resolve(spool, 0, &id, &entry) == STANDING_HELD) &&
            key_equal(&entry.author, author))
            return true;
    return false;
}

bool replies_answers(struct spool *spool, const struct article *article, const struct key *author)
{
    return names_post_by(spool, article->references, author);
}

bool replies_shares(struct spool *spool, const struct article *article, const struct key *author)
{
    return names_post_by(spool, article->share_of, author);
}
