#include "rules/candidate.h"

#include "article/canonical.h"
#include "article/group_id.h"
#include "article/json.h"
#include "crypto/postage.h"

/* A chain takes less room than its text. */
static size_t manifest_weight(struct span body)
{
    return json_weight(body) + sizeof(struct manifest) + body.len;
}

struct candidate *candidate_new(const struct msgid *id, struct span raw)
{
    struct candidate *candidate = mem_alloc(1, sizeof *candidate);
    buf_add(&candidate->raw, raw);
    candidate->verdict = article_parse(buf_span(&candidate->raw), &candidate->article);
    candidate->id = id ? *id : msgid_of(candidate->article.message_id);
    if (verdict_ok(candidate->verdict) && !msgid_equal(&candidate->id, &candidate->article.id))
        candidate->verdict =
            verdict_refuse(REASON_SIGNATURE, "another article was sent under its Message-ID");
    candidate->weight = sizeof *candidate + raw.len;
    if (verdict_ok(candidate->verdict) && candidate->article.kind == KIND_MANIFEST)
        candidate->weight += manifest_weight(candidate->article.body);
    return candidate;
}

void candidate_free(struct candidate *candidate)
{
    if (!candidate)
        return;
    manifest_free(candidate->manifest);
    buf_free(&candidate->raw);
    buf_free(&candidate->outline);
    free(candidate);
}

void candidate_examine(struct candidate *candidate, bool verified_before)
{
    const struct article *article = &candidate->article;
    if (!verdict_ok(candidate->verdict))
        return;
    struct buf canonical = {0};
    canonical_add(&canonical, article);
    if (!verified_before)
        candidate->verdict = canonical_verify(article, buf_span(&canonical));
    struct hash digest = hash_of(buf_span(&canonical));
    buf_free(&canonical);
    candidate->postage = postage_worth(article->stamp, &digest);
    if (verdict_ok(candidate->verdict) && article->kind == KIND_MANIFEST)
        candidate->manifest = manifest_parse(article, &candidate->manifest_verdict);
}

bool candidate_is_ripening(const struct candidate *candidate)
{
    const struct article *article = &candidate->article;
    return article->kind == KIND_MANIFEST && group_id_named(article->group, "ripe") &&
           group_id_valid(article->group);
}
