#include "rules/transfers.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"

enum { MAX_LINKS = 64 };

static bool is_signed(json_t *link, const struct key *from, const struct key *to)
{
    json_t *rest = mem_checked(json_copy(link));
    bool valid = json_take_signature(rest, "accept_sig", "UNSEENET-TRANSFER-ACCEPT-1", to);
    json_object_del(rest, "accepted");
    valid = valid && json_take_signature(rest, "sig", "UNSEENET-TRANSFER-OFFER-1", from);
    json_decref(rest);
    return valid;
}

static bool read_link(json_t *link, struct span group, struct key *from, struct key *to)
{
    int64_t accepted, expires;
    return key_parse(json_member_span(link, "from"), from) &&
           key_parse(json_member_span(link, "to"), to) && !key_equal(from, to) &&
           span_equal(json_member_span(link, "group"), group) &&
           lenient_time(json_member_span(link, "accepted"), &accepted) &&
           lenient_time(json_member_span(link, "expires"), &expires) && accepted <= expires &&
           is_signed(link, from, to);
}

static bool leads_to_owner(const struct manifest *manifest, struct span group)
{
    const json_t *links = json_object_get(manifest->json, "chain");
    struct key keys[MAX_LINKS];
    struct key_list owners = {keys, 0};
    for (; owners.count < manifest->transfers; owners.count++) {
        struct key from, to;
        if (owners.count == MAX_LINKS ||
            !read_link(json_array_get(links, owners.count), group, &from, &to) ||
            !(owners.count ? key_equal(&from, &keys[owners.count - 1])
                           : group_id_belongs_to(group, &from)) ||
            manifest_lists(&owners, &to))
            return false;
        keys[owners.count] = to;
    }
    return owners.count ? key_equal(&manifest->owner, &keys[owners.count - 1])
                        : group_id_belongs_to(group, &manifest->owner);
}

struct verdict transfers_check(const struct article *article, const struct manifest *manifest)
{
    /* Else a key could have another's ripening chain for its own, by handing over its ripe@. */
    if (manifest->transfers &&
        (manifest->type == GROUP_INBOX || group_id_key_bound(article->group)))
        return verdict_refuse(REASON_PERMISSION, "a group of this sort cannot change its owner");
    return verdict_require(key_equal(&manifest->owner, &article->author) &&
                               leads_to_owner(manifest, article->group),
                           REASON_PERMISSION, "the manifest is not signed by the group's owner");
}
