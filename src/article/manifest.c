#include "article/manifest.h"

#include "article/attachment.h"
#include "article/emoji.h"
#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"

#include <string.h>

enum { DEFAULT_RETENTION_DAYS = 90, DEFAULT_PINS = 5 };
enum { MAX_BAN_REASON = 200, MAX_REACTIONS = 12, MAX_BITS = 256, TOP_LEVEL = 4 };
enum { MAX_READERS = 16, MAX_TEAM_NAME = 64 };

static const char *const type_names[] = {"open",   "moderated", "channel",
                                         "closed", "inbox",     "state"};

static const json_t *field(const struct manifest *manifest, const char *name)
{
    return json_object_get(manifest->json, name);
}

static int64_t clamp(int64_t number, int64_t min, int64_t max)
{
    return number < min ? min : number > max ? max : number;
}

static bool read_identity(struct manifest *manifest)
{
    size_t type = 0;
    while (type < COUNT_OF(type_names) &&
           !span_is(json_span(field(manifest, "type")), type_names[type]))
        type++;
    manifest->type = (enum group_type)type;
    manifest->view = json_span(field(manifest, "view"));
    manifest->local = json_is_true(field(manifest, "local"));
    manifest->has_owner = key_parse(json_span(field(manifest, "owner")), &manifest->owner);
    manifest->transfers = json_array_size(field(manifest, "chain"));
    return lenient_json_equals(field(manifest, "v"), 1) && type < COUNT_OF(type_names) &&
           (manifest->has_owner || (!field(manifest, "owner") && field(manifest, "council"))) &&
           lenient_json_integer(field(manifest, "serial"), &manifest->serial) &&
           manifest->serial > 0;
}

static struct span banned_key(const json_t *entry)
{
    return json_is_optional_text(entry, "reason", MAX_BAN_REASON) ? json_member_span(entry, "key")
                                                                  : SPAN("");
}

static bool read_keys(const json_t *entries, struct span (*key_of)(const json_t *),
                      struct key_list *list)
{
    if (!json_is_array(entries)) /* nodes take anything else that is empty, too */
        return !entries || (json_is_string(entries) && !json_string_length(entries)) ||
               (json_is_object(entries) && !json_object_size(entries));
    list->keys = mem_alloc(json_array_size(entries), sizeof *list->keys);
    for (; list->count < json_array_size(entries); list->count++)
        if (!key_parse(key_of(json_array_get(entries, list->count)), &list->keys[list->count]))
            return false;
    return true;
}

static bool read_people(struct manifest *manifest)
{
    return read_keys(field(manifest, "moderators"), json_span, &manifest->moderators) &&
           read_keys(field(manifest, "posters"), json_span, &manifest->posters) &&
           read_keys(field(manifest, "banned"), banned_key, &manifest->banned);
}

bool manifest_read_key_set(const json_t *entries, size_t max, struct key_list *list)
{
    if (!json_is_array(entries) || json_array_size(entries) > max ||
        !read_keys(entries, json_span, list))
        return false;
    for (size_t i = 1; i < list->count; i++)
        if (manifest_lists(&(struct key_list){list->keys, i}, &list->keys[i]))
            return false;
    return true;
}

static bool read_team(struct manifest *manifest)
{
    const json_t *readers = field(manifest, "readers");
    if (manifest->type != GROUP_INBOX)
        return true;
    return json_is_optional_text(manifest->json, "team_name", MAX_TEAM_NAME) &&
           (!readers ||
            (manifest_read_key_set(readers, MAX_READERS, &manifest->readers) &&
             manifest->readers.count && !manifest_lists(&manifest->readers, &manifest->owner)));
}

static bool read_sharing(struct manifest *manifest)
{
    const json_t *into = field(manifest, "share_into"), *from = field(manifest, "share_from");
    manifest->takes_shares = into ? json_is_true(into) : !span_is(manifest->view, "chat");
    manifest->gives_shares = !json_is_false(from);
    return (!into || json_is_boolean(into)) && (!from || json_is_boolean(from));
}

static bool read_minimums(struct manifest *manifest)
{
    int64_t bits = 0, days = DEFAULT_RETENTION_DAYS, level = 0;
    /* Nodes take any min_ripe, so one that is no level counts as the nearest or the default. */
    lenient_json_integer(field(manifest, "min_ripe"), &level);
    manifest->min_ripe = span_is(json_span(field(manifest, "min_ripe")), "-")
                             ? CHAIN_UNRIPE
                             : (int)clamp(level, 0, TOP_LEVEL);
    bool valid = lenient_json_integer(field(manifest, "min_pow"), &bits) &&
                 lenient_json_integer(field(manifest, "retention_days"), &days);
    manifest->min_pow = (int)clamp(bits, 0, MAX_BITS);
    manifest->retention_days = clamp(days, -MANIFEST_FOREVER, MANIFEST_FOREVER);
    return valid;
}

static bool read_kinds(struct manifest *manifest)
{
    const json_t *kinds = field(manifest, "kinds");
    if (!kinds || manifest->type == GROUP_INBOX) {
        manifest->takes_posts = manifest->takes_chat = true;
        return true;
    }
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        struct span kind = json_span(json_array_get(kinds, i));
        bool *taken = span_is(kind, "post")   ? &manifest->takes_posts
                      : span_is(kind, "chat") ? &manifest->takes_chat
                                              : NULL;
        if (!taken || *taken)
            return false;
        *taken = true;
    }
    return json_array_size(kinds) > 0;
}

static bool read_comments(struct manifest *manifest)
{
    const json_t *comments = field(manifest, "comments"), *days = field(manifest, "comment_days");
    manifest->takes_comments = span_is(json_span(comments), "open");
    manifest->comment_days = json_is_integer(days)
                                 ? clamp(json_integer_value(days), 0, MANIFEST_FOREVER)
                                 : MANIFEST_FOREVER;
    if ((comments && manifest->type != GROUP_CHANNEL) || (days && manifest->type == GROUP_INBOX))
        return false;
    return (!comments || manifest->takes_comments || span_is(json_span(comments), "none")) &&
           (!days || json_is_null(days) || json_is_within(days, 1, INT64_MAX));
}

static bool read_pins(struct manifest *manifest)
{
    const json_t *pins = field(manifest, "max_pins");
    manifest->max_pins = pins ? (size_t)json_integer_value(pins) : DEFAULT_PINS;
    return !pins || json_is_within(pins, 0, MANIFEST_MAX_PINS);
}

static bool lists_emoji(const json_t *list, size_t count, struct span emoji)
{
    for (size_t i = 0; i < count; i++)
        if (emoji_equal(json_span(json_array_get(list, i)), emoji))
            return true;
    return false;
}

static bool read_reactions(struct manifest *manifest)
{
    const json_t *set = field(manifest, "reactions");
    if (!set || manifest->type == GROUP_INBOX)
        return true;
    for (size_t i = 0; i < json_array_size(set); i++) {
        struct span emoji = json_span(json_array_get(set, i));
        if (i == MAX_REACTIONS || !emoji_is_one(emoji) || lists_emoji(set, i, emoji))
            return false;
    }
    return !span_is(manifest->view, "data") &&
           (json_is_array(set) || span_is(json_span(set), "any"));
}

static bool read_attachments(struct manifest *manifest)
{
    const json_t *rule = field(manifest, "attachments"), *types = json_object_get(rule, "types");
    for (size_t i = 0; i < json_array_size(types); i++)
        if (!json_span(json_array_get(types, i)).len)
            return false;
    return !rule || (json_is_within(json_object_get(rule, "max_size"), 1, BLOB_MAX_OCTETS) &&
                     (!types || json_is_null(types) || json_is_array(types)));
}

static bool read_expiry(struct manifest *manifest)
{
    const json_t *expires = field(manifest, "expires");
    manifest->expires = INT64_MAX;
    return !expires || lenient_time(json_span(expires), &manifest->expires);
}

static void read_chain(struct manifest *manifest)
{
    if (!field(manifest, "ripening"))
        return;
    struct chain chain;
    if (chain_from_json(field(manifest, "ripening"), &chain)) {
        manifest->chain = mem_resize(NULL, 1, chain_size(&chain));
        chain_copy(manifest->chain, &chain);
    }
}

static struct verdict read_council(struct manifest *manifest, const struct article *article)
{
    manifest->council = council_parse(field(manifest, "council"), article->body);
    if (!manifest->council || manifest->council->seq != manifest->serial)
        return verdict_refuse(REASON_SYNTAX, "the manifest's council is malformed");
    enum group_type type = manifest->type;
    return verdict_require((type == GROUP_OPEN || type == GROUP_CHANNEL || type == GROUP_CLOSED) &&
                               !group_id_key_bound(article->group),
                           REASON_SYNTAX, "no council can own a group of this sort");
}

static struct verdict read_fields(struct manifest *manifest, const struct article *article)
{
    struct span group = article->group;
    static const struct {
        bool (*read)(struct manifest *manifest);
        const char *fault;
    } readers[] = {
        {read_identity, "the manifest's v, type, owner or serial is wrong"},
        {read_people, "the manifest's moderators, posters or banned is malformed"},
        {read_team, "the inbox's readers or team_name is malformed"},
        {read_sharing, "the manifest's share_into or share_from is not true or false"},
        {read_minimums, "the manifest's min_pow or retention_days is no number"},
        {read_kinds, "the manifest's kinds is malformed"},
        {read_comments, "the manifest's comments or comment_days is malformed or misplaced"},
        {read_pins, "the manifest's max_pins is not 0 to 25"},
        {read_reactions, "the manifest's reactions is malformed or misplaced"},
        {read_attachments, "the manifest's attachments is malformed"},
        {read_expiry, "the manifest's expires is no time in UTC"},
    };
    if (!manifest->json)
        return verdict_refuse(REASON_SYNTAX, "the manifest is not a canonical JSON object");
    if (!group_id_valid(group) ||
        !span_equal(json_span(field(manifest, "name")), group_id_name(group)))
        return verdict_refuse(REASON_SYNTAX, "the manifest's name does not make its Group ID");
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (!readers[i].read(manifest))
            return verdict_refuse(REASON_SYNTAX, readers[i].fault);
    read_chain(manifest);
    return manifest->has_owner ? VERDICT_OK : read_council(manifest, article);
}

struct manifest *manifest_parse(const struct article *article, struct verdict *verdict)
{
    struct manifest *manifest = mem_alloc(1, sizeof *manifest);
    manifest->json = json_load_canonical(article->body);
    manifest->id = article->id;
    manifest->date = article->date;
    *verdict = read_fields(manifest, article);
    if (verdict_ok(*verdict))
        return manifest;
    manifest_free(manifest);
    return NULL;
}

void manifest_free(struct manifest *manifest)
{
    if (!manifest)
        return;
    json_decref(manifest->json);
    free(manifest->moderators.keys);
    free(manifest->posters.keys);
    free(manifest->banned.keys);
    free(manifest->readers.keys);
    free(manifest->council);
    free(manifest->chain);
    free(manifest);
}

const char *manifest_type_name(enum group_type type)
{
    return type_names[type];
}

static struct span ban_member(const struct manifest *manifest, const struct key *key,
                              const char *name)
{
    const json_t *entries = field(manifest, "banned");
    struct key banned;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (key_parse(banned_key(json_array_get(entries, i)), &banned) && key_equal(&banned, key))
            return json_member_span(json_array_get(entries, i), name);
    return SPAN("");
}

struct span manifest_ban_reason(const struct manifest *manifest, const struct key *key)
{
    return ban_member(manifest, key, "reason");
}

struct span manifest_ban_since(const struct manifest *manifest, const struct key *key)
{
    return ban_member(manifest, key, "since");
}

struct span manifest_title(const struct manifest *manifest)
{
    struct span title = json_span(field(manifest, "title"));
    return title.len ? title : json_span(field(manifest, "description"));
}

bool manifest_lists(const struct key_list *list, const struct key *key)
{
    for (size_t i = 0; i < list->count; i++)
        if (key_equal(&list->keys[i], key))
            return true;
    return false;
}

bool manifest_owned_by(const struct manifest *manifest, const struct key *key)
{
    return manifest->has_owner && key_equal(&manifest->owner, key);
}

bool manifest_moderated_by(const struct manifest *manifest, const struct key *key)
{
    return manifest_owned_by(manifest, key) || manifest_lists(&manifest->moderators, key);
}

bool manifest_same_moderators(const struct manifest *a, const struct manifest *b)
{
    return (a->has_owner ? manifest_owned_by(b, &a->owner) : !b->has_owner) &&
           span_equal(span_make(a->moderators.keys, a->moderators.count * sizeof(struct key)),
                      span_make(b->moderators.keys, b->moderators.count * sizeof(struct key)));
}

bool manifest_lets_post(const struct manifest *manifest, const struct key *key)
{
    return manifest->type == GROUP_OPEN || manifest_moderated_by(manifest, key) ||
           (manifest->type == GROUP_CHANNEL &&
            (manifest_lists(&manifest->posters, key) || council_member(manifest->council, key)));
}

bool manifest_takes_reaction(const struct manifest *manifest, struct span emoji)
{
    static const char *const usual[] = {"👍", "👎", "❤", "😂", "😮", "😢"};
    const json_t *set = field(manifest, "reactions");
    if (set)
        return json_is_array(set) ? lists_emoji(set, json_array_size(set), emoji)
                                  : emoji_is_one(emoji);
    if (span_is(manifest->view, "feed") || span_is(manifest->view, "chat"))
        for (size_t i = 0; i < COUNT_OF(usual); i++)
            if (emoji_equal(span_of(usual[i]), emoji))
                return true;
    return false;
}
