#include "rules/councils.h"

#include "article/json.h"
#include "base/pack.h"
#include "rules/manifests.h"
#include "spool/deferred.h"
#include "spool/ranked.h"
#include "spool/relations.h"

/* A place in a group's chain. */
struct council_link {
    size_t rivals;     /* the manifests that count there; more than one is a fork */
    struct msgid copy; /* of the first */
    int64_t last_admission;
};

static struct msgid place_of(const struct group *group, int64_t seq)
{
    struct msgid id = msgid_of(span_of(group->id.text));
    struct packed number = {0};
    packed_add_number(&number, (uint64_t)seq, 8);
    return relations_subject(&id, packed_span(&number));
}

static struct council_link link_at(struct spool *spool, const struct group *group, int64_t seq)
{
    struct msgid place = place_of(group, seq);
    struct relations counted = relations_to(spool, RELATION_LINK, &place);
    struct council_link link = {.rivals = counted.count};
    if (counted.count) {
        struct span value = buf_span(&counted.items[0].value);
        link.copy = counted.items[0].owner;
        link.last_admission = unpack_time(&value);
    }
    relations_free(&counted);
    return link;
}

static struct manifest *load(struct spool *spool, const struct msgid *copy)
{
    struct held held;
    struct verdict verdict;
    struct manifest *manifest =
        articles_load(spool, copy, &held) ? manifest_parse(&held.article, &verdict) : NULL;
    articles_release(&held);
    return manifest;
}

bool councils_is_copy(const struct candidate *candidate)
{
    return candidate->manifest && candidate->manifest->council;
}

bool councils_disputed(struct spool *spool, struct group *group)
{
    const struct manifest *current = groups_manifest(spool, group);
    return current && current->council && link_at(spool, group, current->serial + 1).rivals > 1;
}

static struct verdict check_genesis(const struct article *copy, const struct council *genesis)
{
    if (!council_names_group(genesis, copy->group))
        return verdict_refuse(REASON_PERMISSION, "it is not the genesis that the Group ID names");
    return verdict_require(council_member(genesis, &copy->author), REASON_PERMISSION,
                           "only its members may post a council's genesis");
}

static struct verdict check_place(const struct trial *trial, int64_t seq)
{
    const struct manifest *current = trial->manifest;
    int64_t counted = current ? current->serial : 0;
    if (current && !current->council)
        return verdict_refuse(REASON_PERMISSION, "the group has an owner, not a council");
    if (seq > counted && councils_disputed(trial->spool, trial->group))
        return verdict_refuse(REASON_GROUP, "the council has signed two rival manifests");
    return seq - 1 > counted ? verdict_defer(LACK_LINK) : VERDICT_OK;
}

struct verdict councils_check(struct trial *trial)
{
    if (!councils_is_copy(trial->candidate))
        return VERDICT_OK;
    const struct council *next = trial->candidate->manifest->council;
    struct verdict verdict = check_place(trial, next->seq);
    trial->manifest = NULL;
    if (!verdict_ok(verdict))
        return verdict;
    if (next->seq == 1)
        return check_genesis(trial->article, next);
    struct council_link before = link_at(trial->spool, trial->group, next->seq - 1);
    trial->manifest = trial->predecessor = load(trial->spool, &before.copy);
    return verdict_require(trial->manifest &&
                               council_member(trial->manifest->council, &trial->article->author),
                           REASON_PERMISSION, "only the council's members may post its manifests");
}

/* Returns the votes that the body has now; or 0 if its author had voted for it already. */
static size_t vote(struct trial *trial, const struct council *next)
{
    struct msgid group = msgid_of(trial->article->group);
    struct msgid subject = relations_subject(&group, span_make(&next->hash, HASH_SIZE));
    struct relations votes = relations_to(trial->spool, RELATION_VOTE, &subject);
    size_t count = votes.count + 1;
    for (size_t i = 0; i < votes.count; i++)
        if (key_equal(&votes.items[i].author, &trial->entry.author))
            count = 0;
    relations_free(&votes);
    if (count) {
        relations_add(trial->spool, RELATION_VOTE, &subject, &trial->entry, SPAN(""));
        relations_add(trial->spool, RELATION_PROOF, &group, &trial->entry, SPAN(""));
    }
    return count;
}

static void make_current(struct trial *trial, const struct manifest *manifest)
{
    manifests_make_current(trial, manifest);
    articles_show(trial->spool, trial->group, &manifest->id, trial->now);
}

/* The later copies go first, so that posts are judged by the manifest at the end of the chain. */
static void wake(const struct trial *trial, const struct council *counted)
{
    struct buf text = {0};
    council_add_link(&text, counted);
    struct msgid link = msgid_of(buf_span(&text)), group = msgid_of(trial->article->group);
    buf_free(&text);
    deferred_wake_first(trial->spool, &link);
    deferred_wake(trial->spool, &group);
}

static void add_link(struct trial *trial, int64_t seq, int64_t last_admission)
{
    struct msgid place = place_of(trial->group, seq);
    struct buf value = {0};
    pack_time(&value, last_admission);
    relations_add(trial->spool, RELATION_LINK, &place, &trial->entry, buf_span(&value));
    buf_free(&value);
}

void councils_apply(struct trial *trial)
{
    const struct manifest *copy = trial->candidate->manifest;
    const struct council *before = trial->predecessor ? trial->predecessor->council : NULL;
    const struct council *next = copy->council;
    int64_t last_admission = link_at(trial->spool, trial->group, next->seq - 1).last_admission;
    if (!council_may_follow(before, next, last_admission) ||
        !council_may_vote(before, next, &trial->entry.author) ||
        vote(trial, next) != council_quorum(before, next))
        return;
    /* A genesis has no rival: the Group ID names its body. */
    bool forks = before && link_at(trial->spool, trial->group, next->seq).rivals;
    add_link(trial, next->seq, council_admits(before, next) ? next->date : last_admission);
    make_current(trial, forks ? trial->predecessor : copy);
    wake(trial, next);
}

void councils_add_lacked(struct buf *out, const struct article *copy)
{
    json_t *json = json_load_canonical(copy->body);
    buf_add(out, json_member_span(json_object_get(json, "council"), "prev"));
    json_decref(json);
}

void councils_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept)
{
    struct msgid subject = msgid_of(span_of(group->id.text));
    struct relations proofs = relations_to(spool, RELATION_PROOF, &subject);
    for (size_t i = 0; i < proofs.count; i++)
        msgid_list_add(kept, proofs.items[i].owner);
    relations_free(&proofs);
}
