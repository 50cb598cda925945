#include "private/members.h"

#include "article/json.h"
#include "base/encoding.h"
#include "base/map.h"
#include "private/closed.h"
#include "spool/overview.h"
#include "spool/roster.h"

#include <inttypes.h>

void members_note_tags(struct spool *spool, const struct article *control, uint64_t epoch)
{
    json_t *body = json_load_canonical(control->body);
    json_t *envelopes = json_object_get(body, "envelopes");
    for (void *at = json_object_iter(envelopes); at; at = json_object_iter_next(envelopes, at))
        if (strlen(json_object_iter_key(at)) == EPOCH_TAG_LENGTH)
            roster_add(spool, control->group, epoch, span_of(json_object_iter_key(at)), NULL);
    json_decref(body);
}

void members_note_key(struct spool *spool, struct span group, uint64_t epoch,
                      const struct key *member)
{
    roster_add(spool, group, epoch, span_of(epoch_tag(group, epoch, member).text), member);
}

struct members_search {
    struct span group;
    struct map tags; /* of the newest epoch, that no key has fitted yet */
    struct members found;
};

static void note_tag(void *context, uint64_t epoch, struct span tag, const struct key *key)
{
    struct members_search *search = context;
    (void)key;
    if (epoch == search->found.epoch)
        map_add(&search->tags, tag);
}

static bool take_tag(struct members_search *search, const struct key *key)
{
    size_t before = search->tags.count;
    map_remove(&search->tags, span_of(epoch_tag(search->group, search->found.epoch, key).text));
    return search->tags.count < before;
}

static void try_key(struct members_search *search, const struct key *key)
{
    struct key_list *keys = &search->found.keys;
    if (!take_tag(search, key))
        return;
    keys->keys = mem_grow(keys->keys, keys->count, sizeof *keys->keys);
    keys->keys[keys->count++] = *key;
}

static void try_stored(void *search, uint64_t epoch, struct span tag, const struct key *key)
{
    (void)epoch;
    (void)tag;
    if (key)
        try_key(search, key);
}

static bool try_author(void *context, const struct overview *row)
{
    struct members_search *search = context;
    try_key(search, &row->author);
    return search->tags.count > 0;
}

/* Whoever has posted has a ripe@ group, so this tries the author of every held article too. */
static void try_owners(struct members_search *search, struct spool *spool)
{
    for (struct group *group = groups_next(spool, ""); group && search->tags.count;
         group = groups_next(spool, group->id.text)) {
        const struct manifest *manifest = groups_manifest(spool, group);
        if (manifest && manifest->has_owner)
            try_key(search, &manifest->owner);
        groups_trim(spool);
    }
}

struct members members_find(struct spool *spool, const struct choices *choices,
                            const struct group *group, const struct key *owner,
                            const struct key *also)
{
    struct members_search search = {.group = span_of(group->id.text)};
    struct epoch newest;
    struct key key;
    if (!closed_newest_epoch(spool, group, &newest))
        return search.found;
    search.found.epoch = newest.number;
    roster_walk(spool, search.group, note_tag, &search);
    take_tag(&search, owner);
    roster_walk(spool, search.group, try_stored, &search);
    if (also)
        try_key(&search, also);
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_KEYS, &each);)
        if (key_parse(span_of(each.value), &key))
            try_key(&search, &key);
    overview_walk(spool, group, 0, try_author, &search);
    try_owners(&search, spool);
    search.found.unknown = search.tags.count;
    map_free(&search.tags, NULL);
    return search.found;
}

static bool add_envelope(json_t *envelopes, struct span group, const struct epoch_keys *keys,
                         const struct key *member)
{
    struct buf box = {0}, text = {0};
    bool sealed = box_seal(&box, span_make(keys->secret, sizeof keys->secret), member);
    if (sealed) {
        encoding_add_base64(&text, box.data, box.len);
        json_object_set_new(envelopes, epoch_tag(group, keys->number, member).text,
                            json_string(buf_text(&text)));
    }
    buf_free(&box);
    buf_free(&text);
    return sealed;
}

bool members_add_draft(struct buf *draft, enum members_control control, struct span group,
                       const struct epoch_keys *keys, const struct key *owner,
                       const struct key_list *members)
{
    json_t *body = json_pack("{si sI s{}}", "v", 1, "epoch", (json_int_t)keys->number, "envelopes");
    json_t *envelopes = json_object_get(body, "envelopes");
    bool sealed = add_envelope(envelopes, group, keys, owner);
    for (size_t i = 0; sealed && i < members->count; i++)
        sealed = add_envelope(envelopes, group, keys, &members->keys[i]);
    if (control != MEMBERS_GRANT)
        json_object_set_new(body, "member_key", json_string(key_format(&keys->member.public).text));
    if (control == MEMBERS_CLOSING_UPDATE)
        json_object_set_new(body, "closes_previous", json_true());
    char *text = mem_checked(json_dumps(body, JSON_COMPACT | JSON_SORT_KEYS));
    buf_printf(draft,
               "Newsgroups: %.*s\r\nControl: %s %" PRIu64
               "\r\nContent-Type: application/json\r\n\r\n%s\r\n",
               SPAN_ARG(group), control == MEMBERS_GRANT ? "key-grant" : "key-update", keys->number,
               text);
    free(text);
    json_decref(body);
    return sealed;
}
