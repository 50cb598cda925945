#include "review/sieve.h"

#include "base/clock.h"
#include "identity/identity.h"
#include "nntp/wildmat.h"
#include "people/names.h"
#include "review/for_you.h"

#include <limits.h>

/* An article that is not here yet may turn out to be the user's. */
static bool knows_all_parents(struct spool *spool, const struct article *article)
{
    struct msgid id;
    struct entry entry;
    for (struct span rest = article->references, word; span_next_word(&rest, &word);)
        if (msgid_parse(word, &id) && !articles_find(spool, &id, &entry))
            return false;
    return true;
}

/* What names_note_article looks for. */
static bool may_concern_names(const struct article *article)
{
    return article_header(article, CERTIFICATE_HEADER).data ||
           span_is(article->subject, "revoked") || span_starts(article->subject, "name ");
}

/* Whatever review.c acts on must fail this. */
static bool is_of_no_interest(const struct sieve *sieve, struct spool *spool,
                              const struct article *article)
{
    const char *archive = sieve->config->archive;
    if (!article_kind_is_text(article->kind) || article->share_of.data ||
        may_concern_names(article) || (archive && wildmat_match(span_of(archive), article->group)))
        return false;
    return !sieve->has_user ||
           (!key_equal(&article->author, &sieve->user) &&
            !for_you_is(spool, article, &sieve->user, buf_span(&sieve->handles)) &&
            knows_all_parents(spool, article));
}

/* If the key cannot be read, the review finds other handles than ours, and skips nothing. */
static void begin(struct sieve *sieve, struct spool *spool, uint64_t first)
{
    const struct config *config = sieve->config;
    struct error unreported;
    sieve->first = first;
    sieve->has_user = identity_public(config->state_dir, IDENTITY_AUTHOR, &sieve->user,
                                      &unreported) == IDENTITY_FOUND;
    if (sieve->has_user)
        for_you_add_handles(&sieve->handles,
                            &(struct names){spool, config->names_group, clock_now()}, &sieve->user);
}

void sieve_note(void *context, struct spool *spool, const struct entry *entry,
                const struct article *article)
{
    struct sieve *sieve = context;
    if (!spool) {
        sieve_free(sieve);
        return;
    }
    if (!sieve->first)
        begin(sieve, spool, entry->sequence);
    if (entry->sequence < sieve->first || !is_of_no_interest(sieve, spool, article))
        return;
    uint64_t place = entry->sequence - sieve->first;
    while (sieve->bits.len <= place / CHAR_BIT)
        buf_add_char(&sieve->bits, 0);
    ((unsigned char *)sieve->bits.data)[place / CHAR_BIT] |= (unsigned char)(1 << place % CHAR_BIT);
}

void sieve_free(struct sieve *sieve)
{
    sieve->first = 0;
    buf_free(&sieve->handles);
    buf_free(&sieve->bits);
}

static bool is_marked(const struct sieve *sieve, uint64_t sequence)
{
    uint64_t place = sequence - sieve->first;
    return sequence >= sieve->first && place / CHAR_BIT < sieve->bits.len &&
           (unsigned char)sieve->bits.data[place / CHAR_BIT] >> place % CHAR_BIT & 1;
}

void sieve_skip(const struct sieve *sieve, struct span handles, uint64_t *sequence)
{
    if (span_equal(handles, buf_span(&sieve->handles)))
        while (is_marked(sieve, *sequence + 1))
            ++*sequence;
}
