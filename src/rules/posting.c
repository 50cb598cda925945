#include "rules/posting.h"

#include "base/encoding.h"
#include "rules/comments.h"
#include "rules/epochs.h"
#include "rules/rulebook.h"
#include "rules/shares.h"

struct verdict posting_check_page(struct trial *trial)
{
    return verdict_require(!trial->article->page.data, REASON_PERMISSION,
                           "a page belongs in a site, and sites are not carried");
}

bool posting_is_sealed(const struct article *article)
{
    return span_is(article->encrypted, "sealedbox") || span_is(article->encrypted, "sealedbox2") ||
           span_is(article->encrypted, "teambox");
}

static bool fills_team_box(struct span body)
{
    enum { TEAM_BOX_OCTETS = 1 + 16 * 80 + 40 }; /* a version, the slots, a nonce and a tag */
    uint8_t *box = mem_alloc(body.len, 1);
    size_t len;
    bool fills = encoding_from_base64(body, box, body.len, &len) && len >= TEAM_BOX_OCTETS;
    free(box);
    return fills;
}

static struct verdict check_private(const struct article *article, const struct manifest *inbox)
{
    bool to_team = span_is(article->encrypted, "teambox");
    if (inbox->readers.count)
        return verdict_require(to_team && fills_team_box(article->body), REASON_PERMISSION,
                               "a team's inbox takes only messages sealed to all its readers");
    return verdict_require(posting_is_sealed(article) && !to_team, REASON_PERMISSION,
                           "an inbox takes only messages sealed to its owner");
}

static bool is_approved(const struct article *article, const struct manifest *manifest)
{
    struct key moderator;
    struct signature signature;
    struct buf message = {0};
    buf_add(&message, article->group);
    buf_add_char(&message, '\0');
    buf_add(&message, article->message_id);
    bool approved = key_parse(article_header(article, "Approved-By"), &moderator) &&
                    key_parse_signature(article_header(article, "Approval"), &signature) &&
                    manifest_moderated_by(manifest, &moderator) &&
                    key_verify(&moderator, "UNSEENET-APPROVAL-1", buf_span(&message), &signature);
    buf_free(&message);
    return approved;
}

static struct verdict check_approved(const struct trial *trial)
{
    if (is_approved(trial->article, trial->manifest))
        return VERDICT_OK;
    struct verdict verdict =
        verdict_refuse(REASON_PERMISSION, "no moderator of the group has approved it");
    verdict.lacks_approval = true;
    return verdict;
}

static struct verdict check_plain(const struct trial *trial)
{
    const struct article *article = trial->article;
    const struct manifest *manifest = trial->manifest;
    if (article->kind == KIND_CHAT && !manifest->takes_chat)
        return verdict_refuse(REASON_PERMISSION, "the group takes no chat lines");
    if (article->kind == KIND_POST && !manifest->takes_posts)
        return verdict_refuse(REASON_PERMISSION, "the group takes only chat lines");
    if (manifest_lets_post(manifest, &article->author))
        return VERDICT_OK;
    if (manifest->type == GROUP_MODERATED)
        return check_approved(trial);
    if (manifest->takes_comments)
        return comments_check(trial);
    return verdict_refuse(REASON_PERMISSION, "only the channel's posters may post in it");
}

struct verdict posting_check(struct trial *trial)
{
    const struct article *article = trial->article;
    if (trial->manifest->type == GROUP_INBOX)
        return check_private(article, trial->manifest);
    if (manifest_lists(&trial->manifest->banned, &article->author))
        return verdict_refuse(REASON_PERMISSION, "its author is banned from the group");
    if (trial->manifest->type == GROUP_CLOSED)
        return epochs_check_post(trial);
    return trial->rules->check(trial);
}

struct verdict posting_check_encrypted(struct trial *trial)
{
    (void)trial;
    return verdict_refuse(REASON_PERMISSION, "the group takes no encrypted posts");
}

struct verdict posting_check_text(struct trial *trial)
{
    struct verdict verdict = shares_check(trial);
    return verdict_ok(verdict) ? check_plain(trial) : verdict;
}
