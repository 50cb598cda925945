#include "rules/reactions.h"

#include "article/emoji.h"
#include "base/text.h"
#include "rules/comments.h"
#include "rules/edits.h"
#include "spool/relations.h"

static struct msgid reactor(const struct msgid *target, const struct key *author)
{
    return relations_subject(target, span_make(author, KEY_SIZE));
}

bool reactions_find(struct spool *spool, const struct msgid *target, const struct key *author,
                    struct msgid *reaction)
{
    struct msgid subject = reactor(target, author);
    struct relations relations = relations_to(spool, RELATION_REACTOR, &subject);
    bool found = relations.count > 0;
    if (found)
        *reaction = relations.items[0].owner;
    relations_free(&relations);
    return found;
}

static bool is_well_formed(const struct article *article, struct span emoji)
{
    struct span parameters = article_header(article, "Content-Type"), type = SPAN("text/plain");
    if (parameters.len)
        span_next_field(&parameters, ';', &type);
    return emoji_is_one(emoji) && !article->subject.len && article->references.len &&
           emoji_equal(text_trim(article->body), emoji) &&
           span_is_nocase(text_trim(type), "text/plain") && !article->blobs.data;
}

static struct verdict check_target(const struct trial *trial, const struct msgid *id)
{
    struct entry target;
    enum standing standing = lineage_resolve(trial->spool, trial->group->index, id, &target);
    if (standing == STANDING_UNKNOWN)
        return verdict_defer(LACK_TARGET);
    if (standing == STANDING_GONE)
        return verdict_refuse(REASON_PERMISSION, "the post that it reacts to is gone");
    return verdict_require(target.group == trial->group->index && target.kind != KIND_REACTION &&
                               !article_kind_is_control(target.kind),
                           REASON_PERMISSION, "a reaction must be to a post in the same group");
}

static struct verdict check_thread(const struct trial *trial)
{
    if (trial->manifest->comment_days == MANIFEST_FOREVER)
        return VERDICT_OK;
    struct msgid id = msgid_of(article_root(trial->article));
    struct entry root;
    enum standing standing = lineage_resolve(trial->spool, trial->group->index, &id, &root);
    bool closed = standing == STANDING_HELD
                      ? comments_have_closed(trial, &root)
                      : standing == STANDING_GONE && trial->manifest->type == GROUP_CHANNEL;
    return verdict_require(!closed, REASON_PERMISSION, "reactions on that thread have closed");
}

/* A change of reaction names only the one before.  After two changes while we were away, that is
 * one which we never saw, and the one that we hold is replaced all the same. */
static bool replaces(const struct trial *trial, const struct msgid *earlier)
{
    struct entry entry;
    if (article_versions_have(&trial->versions, earlier))
        return true;
    return trial->versions.count && !articles_find(trial->spool, &trial->versions.ids[0], &entry) &&
           articles_find(trial->spool, earlier, &entry) && entry.date <= trial->article->date;
}

struct verdict reactions_check(struct trial *trial)
{
    struct span emoji = trial->article->reaction;
    if (!is_well_formed(trial->article, emoji))
        return verdict_refuse(REASON_SYNTAX, "a reaction is one emoji under a post, and no more");
    if (!manifest_takes_reaction(trial->manifest, emoji))
        return verdict_refuse(REASON_PERMISSION, "the group does not take that reaction");
    struct msgid target = msgid_of(article_parent(trial->article)), earlier;
    struct verdict verdict = check_target(trial, &target);
    if (verdict_ok(verdict))
        verdict = check_thread(trial);
    if (!verdict_ok(verdict) ||
        !reactions_find(trial->spool, &target, &trial->article->author, &earlier))
        return verdict;
    return verdict_require(replaces(trial, &earlier), REASON_PERMISSION,
                           "its author has reacted to that post already");
}

void reactions_apply(struct trial *trial)
{
    struct msgid target = msgid_of(article_parent(trial->article)), earlier;
    struct msgid subject = reactor(&target, &trial->article->author);
    struct entry entry;
    if (reactions_find(trial->spool, &target, &trial->article->author, &earlier) &&
        articles_find(trial->spool, &earlier, &entry))
        edits_withdraw(trial, &entry, FATE_REPLACED);
    relations_add(trial->spool, RELATION_REACTION, &target, &trial->entry,
                  trial->article->reaction);
    relations_add(trial->spool, RELATION_REACTOR, &subject, &trial->entry, SPAN(""));
}

void reactions_add_sealed(struct spool *spool, const struct msgid *target,
                          const struct entry *reaction)
{
    struct msgid subject = reactor(target, &reaction->author);
    relations_add(spool, RELATION_REACTION, target, reaction, SPAN(""));
    relations_add(spool, RELATION_REACTOR, &subject, reaction, SPAN(""));
}
