#include "rules/epochs.h"

#include "article/canonical.h"
#include "article/json.h"
#include "article/lenient.h"
#include "base/text.h"
#include "spool/indexes.h"

#define TOO_OLD "its epoch is closed or too old"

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
    struct msgid group = msgid_of(trial->article->group);
    if (parse_update(trial->article, &epoch))
        indexes_add_epoch(trial->spool, &group, &epoch, &trial->entry);
}

static bool is_opened(const struct trial *trial, uint64_t number)
{
    struct msgid group = msgid_of(trial->article->group);
    struct key member_key;
    return indexes_find_epoch(trial->spool, &group, number, &member_key);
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

/* Nodes list key updates ahead of all posts, so one that they took before its epoch ended comes
 * here afterwards.  Only its date tells. */
static struct verdict check_written_before(const struct trial *trial, const struct msgid *ended_by)
{
    struct entry update;
    if (!articles_find(trial->spool, ended_by, &update) || trial->article->date > update.date)
        return verdict_refuse(REASON_PERMISSION, TOO_OLD);
    if (trial->article->date < update.date || trial->takes_last_posts)
        return VERDICT_OK;
    return (struct verdict){REASON_PERMISSION, "its epoch was closed by the date that it bears",
                            .in_last_second = true};
}

static struct verdict check_epoch(const struct trial *trial, uint64_t number)
{
    struct msgid group = msgid_of(trial->article->group);
    struct key member_key;
    struct msgid ended_by;
    bool over = indexes_epoch_is_over(trial->spool, &group, number, &ended_by);
    if (!indexes_find_epoch(trial->spool, &group, number, &member_key))
        return over ? verdict_refuse(REASON_PERMISSION, TOO_OLD) : verdict_defer(LACK_EPOCH);
    if (!is_member(trial->article, &member_key))
        return verdict_refuse(REASON_PERMISSION, "it is not signed as a member of the group");
    return over ? check_written_before(trial, &ended_by) : VERDICT_OK;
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
    struct msgid subject = msgid_of(span_of(group->id.text));
    indexes_add_last_epochs(spool, &subject, kept);
}
