#include "people/hierarchy.h"

#include "article/json.h"
#include "article/lenient.h"
#include "base/clock.h"
#include "base/text.h"
#include "spool/list_channel.h"

enum { LIST_OCTETS = 32768, ROOT_ENTRIES = 200 };
enum { TITLE_CHARACTERS = 64, DESCRIPTION_CHARACTERS = 200, REASON_CHARACTERS = 200 };

/* hierarchy_is_list_channel reads no more lists than this. */
enum { MOST_CHANNELS = 500 };

static const char first_reserved[] =
    "all bsky comp control discord example fedi fido humanities inbox invalid irc junk local "
    "matrix misc news nostr rec reddit sci slack soc talk telegram tor torproject usenet xmpp";

/* ISO 3166-1: for each first letter, the second letters that make a country's code. */
static const char *const country_codes['z' - 'a' + 1] = {"defgilmoqrstuwxz",
                                                         "abdefghijlmnoqrstvwyz",
                                                         "acdfghiklmnoruvwxyz",
                                                         "ejkmoz",
                                                         "ceghrst",
                                                         "ijkmor",
                                                         "abdefghilmnpqrstuwy",
                                                         "kmnrtu",
                                                         "delmnoqrst",
                                                         "emop",
                                                         "eghimnprwyz",
                                                         "abcikrstuvy",
                                                         "acdefghklmnopqrstuvwxyz",
                                                         "acefgilopruz",
                                                         "m",
                                                         "aefghklmnrstwy",
                                                         "a",
                                                         "eosuw",
                                                         "abcdeghijklmnorstvxyz",
                                                         "cdfghjklmnortvwz",
                                                         "agmsyz",
                                                         "aceginu",
                                                         "fs",
                                                         "",
                                                         "et",
                                                         "amw"};

static void release(void *list)
{
    json_decref(list);
}

void hierarchy_free(struct hierarchies *hierarchies)
{
    json_decref(hierarchies->root);
    hierarchies->root = NULL;
    map_free(&hierarchies->lists, release);
}

/* The newest valid list so far. */
struct list_reading {
    struct span hierarchy; /* that it must be for; absent for the root list */
    json_t *list;
};

static bool is_root_list(const json_t *list)
{
    const json_t *entries = json_object_get(list, "hierarchies");
    struct map names = {0};
    bool valid = json_is_array(entries) && json_array_size(entries) <= ROOT_ENTRIES;
    for (size_t i = 0; valid && i < json_array_size(entries); i++) {
        struct span name = json_member_span(json_array_get(entries, i), "name");
        valid = !name.len || map_add(&names, name);
    }
    map_free(&names, NULL);
    return valid;
}

static bool take_list(void *context, struct span body)
{
    struct list_reading *reading = context;
    json_t *list = json_loadb(body.data, body.len, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    bool valid = body.len <= LIST_OCTETS && lenient_json_equals(json_object_get(list, "v"), 1) &&
                 (reading->hierarchy.data
                      ? span_equal(json_member_span(list, "hierarchy"), reading->hierarchy) &&
                            json_is_array(json_object_get(list, "groups"))
                      : is_root_list(list));
    json_decref(valid ? reading->list : list);
    if (valid)
        reading->list = list;
    return valid;
}

static json_t *read_list(struct spool *spool, const struct group_id *channel,
                         const struct manifest *manifest, struct span hierarchy)
{
    struct list_reading reading = {hierarchy, NULL};
    list_channel_read(spool, channel, manifest, &(int64_t){INT64_MIN}, take_list, &reading);
    return reading.list;
}

static json_t *first_root_list(void)
{
    json_t *entries =
        json_pack("[{ss ss ss ss}]", "name", "unseenet", "policy", "governed", "maintainer",
                  LIST_CHANNEL_PROJECT_KEY, "list", "unseenet.checkgroups@ph5fc5hop5232qsz");
    for (struct span rest = span_of(first_reserved), name; span_next_word(&rest, &name);)
        json_array_append_new(
            entries, json_pack("{ss% ss}", "name", name.data, name.len, "policy", "reserved"));
    return json_pack("{so}", "hierarchies", entries);
}

static const json_t *root_entries(struct hierarchies *all)
{
    if (!all->root) {
        struct spool *spool = all->spool;
        struct list_groups way = list_channel_follow(spool, all->root_group, "root");
        struct span none = {0};
        all->root =
            read_list(spool, &way.successor, list_channel_manifest(spool, &way.successor), none);
        if (!all->root)
            all->root =
                read_list(spool, &way.pinned, list_channel_pinned(spool, &way.pinned), none);
        if (!all->root)
            all->root = first_root_list();
    }
    return json_object_get(all->root, "hierarchies");
}

static const json_t *list_of(struct hierarchies *all, const struct hierarchy_level *level)
{
    char *key = mem_printf("%s %.*s", level->channel.text, SPAN_ARG(level->name));
    void **slot = map_slot(&all->lists, span_of(key));
    free(key);
    if (!*slot) {
        json_t *list = read_list(all->spool, &level->channel,
                                 list_channel_pinned(all->spool, &level->channel), level->name);
        *slot = list ? list : json_null();
    }
    return json_is_object((json_t *)*slot) ? *slot : NULL;
}

/* A malformed entry counts as reserved.  For a governed one it fills *level, but for the list. */
static enum hierarchy_policy read_entry(const json_t *entry, struct hierarchy_level *level)
{
    struct span policy = json_member_span(entry, "policy"), list = json_member_span(entry, "list");
    *level = (struct hierarchy_level){.name = json_member_span(entry, "name")};
    if (!level->name.len || !json_is_optional_text(entry, "title", TITLE_CHARACTERS) ||
        !json_is_optional_text(entry, "description", DESCRIPTION_CHARACTERS))
        return HIERARCHY_RESERVED;
    if (span_is(policy, "free"))
        return HIERARCHY_FREE;
    if (!span_is(policy, "governed") || !list.len || !group_id_valid(list) ||
        !key_parse(json_member_span(entry, "maintainer"), &level->maintainer) ||
        !group_id_belongs_to(list, &level->maintainer))
        return HIERARCHY_RESERVED;
    memcpy(level->channel.text, list.data, list.len);
    return HIERARCHY_GOVERNED;
}

static bool is_within(struct span name, struct span hierarchy)
{
    return span_equal(span_head(name, hierarchy.len), hierarchy) &&
           (name.len == hierarchy.len || name.data[hierarchy.len] == '.');
}

static const json_t *top_entry(struct hierarchies *all, struct span top)
{
    const json_t *entries = root_entries(all);
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (span_equal(json_member_span(json_array_get(entries, i), "name"), top))
            return json_array_get(entries, i);
    return NULL;
}

static enum hierarchy_policy unlisted_policy(struct span top)
{
    bool is_country = top.len == 2 && top.data[0] >= 'a' && top.data[0] <= 'z' &&
                      span_has(span_of(country_codes[top.data[0] - 'a']), top.data[1]);
    return top.len != 2 || is_country ? HIERARCHY_FREE : HIERARCHY_RESERVED;
}

/* The deepest valid entry of the level's "sub" that has the name, or NULL. */
static const json_t *sub_entry(const struct hierarchy_level *level, struct span name)
{
    const json_t *entries = json_object_get(level->list, "sub"), *deepest = NULL;
    size_t longest = level->name.len;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct hierarchy_level sub;
        struct span sub_name = json_member_span(json_array_get(entries, i), "name");
        if (sub_name.len > longest && is_within(name, sub_name) &&
            read_entry(json_array_get(entries, i), &sub) != HIERARCHY_RESERVED) {
            deepest = json_array_get(entries, i);
            longest = sub_name.len;
        }
    }
    return deepest;
}

struct hierarchy_path hierarchy_find(struct hierarchies *hierarchies, struct span group_id)
{
    struct span name = group_id_name(group_id), rest = name;
    struct hierarchy_path path = {0};
    span_next_field(&rest, '.', &path.name);
    path.policy = unlisted_policy(path.name);
    for (const json_t *entry = top_entry(hierarchies, path.name); entry;) {
        struct hierarchy_level level;
        path.policy = read_entry(entry, &level);
        path.name = level.name;
        if (path.count == HIERARCHY_MOST_LEVELS)
            path.policy = HIERARCHY_RESERVED;
        if (path.policy != HIERARCHY_GOVERNED)
            break;
        level.list = list_of(hierarchies, &level);
        path.levels[path.count++] = level;
        entry = sub_entry(&level, name);
    }
    return path;
}

bool hierarchy_endorses(const struct hierarchy_path *path, struct span group_id)
{
    if (path->policy != HIERARCHY_GOVERNED)
        return false;
    const json_t *entries = json_object_get(path->levels[path->count - 1].list, "groups");
    size_t namesakes = 0;
    bool listed = false;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct span other = json_member_span(json_array_get(entries, i), "group");
        namesakes +=
            span_equal(group_id_name(other), group_id_name(group_id)) && group_id_valid(other);
        listed = listed || span_equal(other, group_id);
    }
    return listed && namesakes == 1;
}

/* RFC 3339, whose zone is Z or an offset such as +02:00. */
static bool parse_until(struct span text, int64_t *time)
{
    const size_t zone_len = strlen("+00:00");
    if (span_ends(text, "Z") || text.len < zone_len)
        return lenient_time(text, time);
    struct span zone = span_skip(text, text.len - zone_len);
    char *as_utc = mem_printf("%.*sZ", SPAN_ARG(span_head(text, text.len - zone_len)));
    uint64_t hours, minutes;
    bool valid = lenient_time(span_of(as_utc), time) && span_has(SPAN("+-"), zone.data[0]) &&
                 span_to_number(span_head(span_skip(zone, 1), 2), 23, &hours) &&
                 zone.data[3] == ':' && span_to_number(span_skip(zone, 4), 59, &minutes);
    free(as_utc);
    if (valid)
        *time += (zone.data[0] == '-' ? MINUTE : -MINUTE) * (int64_t)(60 * hours + minutes);
    return valid;
}

static bool read_block(const json_t *entry, struct key *key, struct span *reason)
{
    *reason = text_trim(json_member_span(entry, "reason"));
    return reason->len && text_length(*reason) <= REASON_CHARACTERS &&
           key_parse(json_member_span(entry, "key"), key);
}

static bool is_in_force(const json_t *entry, int64_t now)
{
    const json_t *until = json_object_get(entry, "until");
    int64_t end;
    return !until || (json_is_string(until) && !json_string_length(until)) ||
           (parse_until(json_span(until), &end) && now < end);
}

void hierarchy_walk_blocks(const struct hierarchy_level *level, int64_t now,
                           hierarchy_block_visitor *visit, void *context)
{
    const json_t *entries = json_object_get(level->list, "blocked");
    struct map seen = {0}, twice = {0};
    struct key key;
    struct span reason;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (read_block(json_array_get(entries, i), &key, &reason) &&
            !map_add(&seen, span_make(&key, KEY_SIZE)))
            map_add(&twice, span_make(&key, KEY_SIZE));
    /* A key that is listed twice is not blocked, as in the reference client. */
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (read_block(json_array_get(entries, i), &key, &reason) &&
            is_in_force(json_array_get(entries, i), now) &&
            !map_get(&twice, span_make(&key, KEY_SIZE)))
            visit(context, &key, reason);
    map_free(&seen, NULL);
    map_free(&twice, NULL);
}

/* Breadth first: the root's entries, and then each list's "sub". */
static bool is_named_in_a_list(struct hierarchies *hierarchies, struct span group)
{
    const json_t *pending[1 + MOST_CHANNELS] = {root_entries(hierarchies)};
    for (size_t next = 0, count = 1; next < count; next++)
        for (size_t i = 0; i < json_array_size(pending[next]) && count < COUNT_OF(pending); i++) {
            struct hierarchy_level level;
            if (read_entry(json_array_get(pending[next], i), &level) != HIERARCHY_GOVERNED)
                continue;
            if (span_is(group, level.channel.text))
                return true;
            pending[count++] = json_object_get(list_of(hierarchies, &level), "sub");
        }
    return false;
}

bool hierarchy_is_list_channel(struct spool *spool, const char *root_group, struct span group)
{
    struct list_groups way = list_channel_follow(spool, root_group, "root");
    if (span_is(group, way.pinned.text) || span_is(group, way.council.text) ||
        span_is(group, way.successor.text))
        return group.len > 0;
    struct hierarchies hierarchies = {spool, .root_group = root_group};
    bool named = list_channel_may_be_named(spool, group) && is_named_in_a_list(&hierarchies, group);
    hierarchy_free(&hierarchies);
    return named;
}
