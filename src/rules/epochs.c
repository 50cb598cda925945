#include "rules/epochs.h"

#include "article/canonical.h"
#include "article/json.h"
#include "article/lenient.h"
#include "base/pack.h"
#include "base/text.h"
#include "spool/relations.h"

struct epoch {
    uint64_t number;
    struct key member_key;
    bool closes_previous;
};

static bool parse_number(const struct article *article, uint64_t *number)
{
    return text_to_number(article->argument, number) && *number < INT64_MAX;
}

static bool parse_update(const struct article *article, struct epoch *epoch)
{
    json_t *body = json_load_canonical(article->body);
    bool valid = parse_number(article, &epoch->number) &&
                 lenient_json_equals(json_object_get(body, "v"), 1) &&
                 lenient_json_equals(json_object_get(body, "epoch"), (int64_t)epoch->number) &&
                 json_is_object(json_object_get(body, "envelopes")) &&
                 key_parse(json_member_span(body, "member_key"), &epoch->member_key);
    epoch->closes_previous = json_is_true(json_object_get(body, "closes_previous"));
    json_decref(body);
    return valid;
}

void epochs_apply_update(struct trial *trial)
{
    struct epoch epoch;
    if (!parse_update(trial->article, &epoch))
        return;
    struct buf value = {0};
    pack_number(&value, epoch.number, 8);
    pack_octets(&value, &epoch.member_key, KEY_SIZE);
    pack_number(&value, epoch.closes_previous, 1);
    struct msgid group = msgid_of(trial->article->group);
    relations_add(trial->spool, RELATION_EPOCH, &group, &trial->entry, buf_span(&value));
    buf_free(&value);
}

static struct relations updates_of(struct spool *spool, const struct group *group)
{
    struct msgid subject = msgid_of(span_of(group->id.text));
    return relations_to(spool, RELATION_EPOCH, &subject);
}

static struct epoch epoch_of(const struct relation *relation)
{
    struct span value = buf_span(&relation->value);
    struct epoch epoch = {.number = unpack_number(&value, 8)};
    unpack_octets(&value, &epoch.member_key, KEY_SIZE);
    epoch.closes_previous = unpack_number(&value, 1);
    return epoch;
}

static bool is_opened(const struct trial *trial, uint64_t number)
{
    struct relations updates = updates_of(trial->spool, trial->group);
    bool opened = false;
    for (size_t i = 0; i < updates.count; i++)
        opened = opened || epoch_of(&updates.items[i]).number == number;
    relations_free(&updates);
    return opened;
}

static bool may_issue_keys(const struct manifest *manifest, const struct key *key)
{
    const struct member *member = council_member(manifest->council, key);
    return manifest->type == GROUP_CLOSED &&
           (manifest_owned_by(manifest, key) || (member && member->full));
}

static struct verdict check_issued(const struct trial *trial, bool well_formed)
{
    if (!may_issue_keys(trial->manifest, &trial->article->author))
        return verdict_refuse(REASON_PERMISSION,
                              "only a closed group's owner or full members may issue keys");
    return verdict_require(well_formed, REASON_SYNTAX, "the key update is malformed");
}

struct verdict epochs_check_update(struct trial *trial)
{
    struct epoch epoch = {0};
    struct verdict verdict = check_issued(trial, parse_update(trial->article, &epoch));
    if (!verdict_ok(verdict) || !trial->manifest->council)
        return verdict;
    return verdict_require(!is_opened(trial, epoch.number), REASON_PERMISSION,
                           "another member has opened that epoch already");
}

struct verdict epochs_check_grant(struct trial *trial)
{
    /* Its body is for the member who gets the key, and is not checked. */
    uint64_t number = 0;
    struct verdict verdict = check_issued(trial, parse_number(trial->article, &number));
    if (!verdict_ok(verdict) || !trial->manifest->council)
        return verdict;
    return is_opened(trial, number) ? VERDICT_OK : verdict_defer(LACK_EPOCH);
}

static bool is_member(const struct article *article, const struct key *member_key)
{
    struct signature signature;
    struct buf canonical = {0};
    canonical_add(&canonical, article);
    bool valid = key_parse_signature(article_header(article, "Member-Signature"), &signature) &&
                 key_verify(member_key, "UNSEENET-MEMBER-1", buf_span(&canonical), &signature);
    buf_free(&canonical);
    return valid;
}

static struct verdict check_epoch(const struct trial *trial, uint64_t number)
{
    struct relations updates = updates_of(trial->spool, trial->group);
    struct epoch named;
    bool known = false, over = false;
    for (size_t i = 0; i < updates.count; i++) {
        struct epoch epoch = epoch_of(&updates.items[i]);
        over =
            over || (epoch.number > number && (epoch.closes_previous || epoch.number - number > 1));
        if (epoch.number == number) {
            named = epoch;
            known = true;
        }
    }
    relations_free(&updates);
    if (over)
        return verdict_refuse(REASON_PERMISSION, "its epoch is closed or too old");
    if (!known)
        return verdict_defer(LACK_EPOCH);
    return verdict_require(is_member(trial->article, &named.member_key), REASON_PERMISSION,
                           "it is not signed as a member of the group");
}

struct verdict epochs_check_post(const struct trial *trial)
{
    struct span value = trial->article->encrypted;
    if (!value.data)
        return verdict_refuse(REASON_PERMISSION, "a closed group takes only encrypted posts");
    bool scheme_known = span_eat(&value, "xchacha20poly1305;");
    value = text_trim(value);
    uint64_t number;
    if (!scheme_known || !span_eat(&value, "epoch=") || !text_to_number(value, &number))
        return verdict_refuse(REASON_SYNTAX, "its Encrypted header is not one that we know");
    return check_epoch(trial, number);
}

void epochs_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept)
{
    struct relations updates = updates_of(spool, group);
    uint64_t newest = 0;
    for (size_t i = 0; i < updates.count; i++)
        if (epoch_of(&updates.items[i]).number > newest)
            newest = epoch_of(&updates.items[i]).number;
    for (size_t i = 0; i < updates.count; i++)
        if (newest - epoch_of(&updates.items[i]).number <= 1)
            msgid_list_add(kept, updates.items[i].owner);
    relations_free(&updates);
}
