#include "private/closed.h"

#include "article/emoji.h"
#include "base/clock.h"
#include "base/pack.h"
#include "private/inner.h"
#include "private/mailbox.h"
#include "private/members.h"
#include "private/plain.h"
#include "private/pointer.h"
#include "rules/reactions.h"
#include "rules/replies.h"
#include "spool/envelopes.h"
#include "spool/overview.h"

#include <sodium.h>

enum {
    SEARCH_ARTICLES = 4096, /* in one session */
    OPEN_OCTETS = 2 << 20,  /* the same for opening */
    ROW_OCTETS = 512,
};

/* The subject of RELATION_SEALED, whose value is how many envelopes have been tried. */
static struct msgid epoch_subject(struct span group, uint64_t epoch)
{
    struct buf number = {0};
    struct msgid id = msgid_of(group);
    pack_number(&number, epoch, 8);
    id = relations_subject(&id, buf_span(&number));
    buf_free(&number);
    return id;
}

static size_t count_envelopes(struct spool *spool, struct span group, uint64_t epoch)
{
    struct buf envelopes = {0};
    envelopes_load(spool, group, epoch, &envelopes);
    size_t count = envelopes.len / EPOCH_ENVELOPE_SIZE;
    buf_free(&envelopes);
    return count;
}

bool closed_newest_epoch(struct spool *spool, const struct group *group, struct epoch *newest)
{
    struct msgid subject = msgid_of(span_of(group->id.text));
    return indexes_newest_epoch(spool, &subject, newest);
}

bool closed_is_member(struct spool *spool, const struct group *group)
{
    struct epoch newest;
    return closed_newest_epoch(spool, group, &newest) &&
           count_envelopes(spool, span_of(group->id.text), newest.number) > 0;
}

static bool has_envelope(struct spool *spool, const struct msgid *id, uint64_t epoch,
                         const struct key *user)
{
    struct held held;
    uint8_t envelope[EPOCH_ENVELOPE_SIZE];
    uint64_t its_epoch;
    bool has = articles_load(spool, id, &held) && epoch_of_article(&held.article, &its_epoch) &&
               its_epoch == epoch && epoch_find_envelope(&held.article, epoch, user, envelope);
    articles_release(&held);
    return has;
}

bool closed_is_member_by_now(struct spool *spool, const struct group *group, const struct key *user)
{
    struct epoch newest;
    if (closed_is_member(spool, group))
        return true;
    if (!user || !closed_newest_epoch(spool, group, &newest))
        return false;
    /* Without private mail nothing is ever searched, and nobody is a member. */
    uint64_t searched = envelopes_searched(spool);
    struct msgid_list unsearched = {0};
    if (searched)
        articles_arrived_after(spool, group, searched, &unsearched);
    bool found = false;
    struct entry entry;
    for (size_t i = 0; !found && i < unsearched.count; i++)
        found = articles_find(spool, &unsearched.items[i], &entry) && entry.kind == KIND_CONTROL &&
                has_envelope(spool, &entry.id, newest.number, user);
    free(unsearched.items);
    return found;
}

static void add_notice(struct spool *spool, const struct reading_state *reader, const char *group,
                       bool member)
{
    struct notice notice = {0};
    randombytes_buf(&notice.id, sizeof notice.id);
    buf_printf(&notice.subject, member ? "You have been let into %s" : "You were removed from %s",
               group);
    buf_printf(&notice.body,
               member
                   ? "You are now a member of the closed group\n\n    %s\n\n"
                     "Subscribe to it in your newsreader, which must log in to read it.\n"
                   : "The closed group\n\n    %s\n\n"
                     "has a new key, which you were not given. You can still read what you have,\n"
                     "but nothing newer, and you cannot post there.\n",
               group);
    mailbox_add_notice(spool, reader, &notice);
    notices_release(&notice);
}

/* It goes by the group's newest epoch, so the order in which updates and grants came is of no
 * account. */
static void tell_of_change(struct spool *spool, const struct reading_state *reader, struct span id)
{
    struct group *group = groups_find(spool, id);
    bool member = group && closed_is_member(spool, group);
    if (!group || member == envelopes_told_member(spool, id))
        return;
    envelopes_set_told_member(spool, id, member);
    const struct manifest *manifest = groups_manifest(spool, group);
    if (manifest && !manifest_owned_by(manifest, &reader->owner))
        add_notice(spool, reader, group->id.text, member);
    groups_trim(spool);
}

/* The rules have seen to it that keys come from the owner, and posts from members. */
static void search_article(struct spool *spool, const struct reading_state *reader,
                           const struct held *held)
{
    const struct article *article = &held->article;
    uint8_t envelope[EPOCH_ENVELOPE_SIZE];
    uint64_t epoch;
    if (!epoch_of_article(article, &epoch))
        return;
    if (article->kind == KIND_ENCRYPTED) {
        const struct manifest *manifest =
            groups_manifest(spool, groups_find(spool, article->group));
        struct msgid subject = epoch_subject(article->group, epoch);
        if (manifest && manifest->type == GROUP_CLOSED)
            relations_add(spool, RELATION_SEALED, &subject, &held->entry, SPAN(""));
        groups_trim(spool);
        return;
    }
    if (epoch_find_envelope(article, epoch, &reader->owner, envelope))
        envelopes_add(spool, article->group, epoch, span_make(envelope, sizeof envelope));
    if (key_equal(&held->entry.author, &reader->owner))
        members_note_tags(spool, article, epoch);
    tell_of_change(spool, reader, article->group);
}

static bool any_unsearched(const char *state_dir, bool *any, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct held held;
    uint64_t sequence = envelopes_searched(spool);
    *any = articles_load_next(spool, &sequence, &held);
    articles_release(&held);
    return spool_close(spool, error);
}

bool closed_search(const char *state_dir, const struct reading_state *reader, struct error *error)
{
    bool more;
    if (!any_unsearched(state_dir, &more, error))
        return false;
    while (more) {
        struct spool *spool =
            spool_open_to_write(state_dir, (size_t)SEARCH_ARTICLES * ROW_OCTETS, error);
        if (!spool)
            return false;
        uint64_t sequence = envelopes_searched(spool);
        for (size_t i = 0; more && i < SEARCH_ARTICLES; i++) {
            struct held held;
            more = articles_load_next(spool, &sequence, &held);
            if (more)
                search_article(spool, reader, &held);
            articles_release(&held);
        }
        envelopes_set_searched(spool, sequence);
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

void closed_list_waiting(struct spool *spool, struct msgid_list *waiting)
{
    for (struct envelopes_place place = {0}; envelopes_next(spool, &place);) {
        struct span group = span_of(place.group.text);
        struct msgid subject = epoch_subject(group, place.epoch);
        struct relations posts = relations_to(spool, RELATION_SEALED, &subject);
        size_t count = posts.count ? count_envelopes(spool, group, place.epoch) : 0;
        for (size_t i = 0; i < posts.count; i++) {
            struct span tried = buf_span(&posts.items[i].value);
            if (unpack_number(&tried, 4) < count)
                msgid_list_add(waiting, posts.items[i].owner);
        }
        relations_free(&posts);
    }
}

/* The keys of one epoch.  A node takes a second secret for an epoch, so there may be several. */
struct key_ring {
    struct box_key user;
    struct key owner;     /* the same key, as an author */
    struct msgid subject; /* of the epoch that is loaded */
    size_t envelopes;     /* including any that did not open */
    struct secret keys;   /* an array of struct epoch_keys */
};

static void load_ring(struct key_ring *ring, struct spool *spool, struct span group, uint64_t epoch)
{
    struct msgid subject = epoch_subject(group, epoch);
    if (msgid_equal(&subject, &ring->subject))
        return;
    struct buf envelopes = {0};
    envelopes_load(spool, group, epoch, &envelopes);
    ring->subject = subject;
    ring->envelopes = envelopes.len / EPOCH_ENVELOPE_SIZE;
    ring->keys.len = 0;
    for (struct span rest = buf_span(&envelopes); rest.len;
         rest = span_skip(rest, EPOCH_ENVELOPE_SIZE))
        if (!epoch_from_envelope(secret_extend(&ring->keys, sizeof(struct epoch_keys)), epoch,
                                 span_head(rest, EPOCH_ENVELOPE_SIZE), &ring->user))
            ring->keys.len -= sizeof(struct epoch_keys);
    buf_free(&envelopes);
}

/* NULL past the last. */
static const struct epoch_keys *ring_at(const struct key_ring *ring, size_t index)
{
    const struct epoch_keys *keys = (const void *)ring->keys.data;
    return index < ring->keys.len / sizeof *keys ? &keys[index] : NULL;
}

static void free_ring(struct key_ring *ring)
{
    secret_free(&ring->keys);
    sodium_memzero(ring, sizeof *ring);
}

bool closed_current_keys(struct spool *spool, const struct group *group,
                         const struct key_pair *user, struct epoch_keys *keys)
{
    struct epoch newest;
    if (!closed_newest_epoch(spool, group, &newest))
        return false;
    struct key_ring ring = {0};
    box_key_of(&ring.user, user);
    load_ring(&ring, spool, span_of(group->id.text), newest.number);
    const struct epoch_keys *found;
    for (size_t i = 0; (found = ring_at(&ring, i)); i++)
        if (key_equal(&found->member.public, &newest.member_key)) {
            *keys = *found;
            break;
        }
    free_ring(&ring);
    return found != NULL;
}

/* Nodes cannot see that it is a reaction, so what they check in public is checked here. */
static void count_reaction(struct spool *spool, struct group *group, const struct entry *entry,
                           const struct article *reaction)
{
    const struct manifest *manifest = groups_manifest(spool, group);
    struct msgid target;
    if (manifest && emoji_is_one(reaction->reaction) &&
        manifest_takes_reaction(manifest, reaction->reaction) &&
        msgid_parse(article_parent(reaction), &target))
        reactions_add_sealed(spool, &target, entry);
    groups_trim(spool);
}

/* Says whether readers are shown it. */
static bool store_copy(struct spool *spool, const struct reading_key *key, const struct held *held,
                       struct span opened)
{
    struct group *group = groups_find(spool, held->article.group);
    struct article inner, plain;
    struct buf text = {0}, encrypted = {0};
    bool shown = false;
    if (group && inner_parse(opened, &inner))
        plain_add(&text, &held->article, &inner, &held->entry.author);
    if (plain_parse(buf_span(&text), &plain)) {
        reading_key_encrypt(&encrypted, buf_span(&text), key);
        relations_add(spool, RELATION_OPENED, &held->entry.id, &held->entry, buf_span(&encrypted));
        articles_keep_spare(spool, &held->entry, buf_span(&held->raw));
        shown = plain.kind != KIND_REACTION &&
                !plain_has_type(&plain, "application/x-unseenet-profile");
        if (shown)
            articles_show(spool, group, &held->entry.id, clock_now());
        if (shown && plain.kind == KIND_CHAT && !plain.references.len && !plain.supersedes.len)
            overview_join_private_run(spool, group);
        else if (plain.kind == KIND_REACTION)
            count_reaction(spool, group, &held->entry, &plain);
    }
    buf_free(&text);
    buf_free(&encrypted);
    return shown;
}

static bool open_post(struct spool *spool, struct key_ring *ring, const struct reading_key *key,
                      const struct held *held)
{
    uint64_t epoch;
    if (!epoch_of_article(&held->article, &epoch))
        return false;
    load_ring(ring, spool, held->article.group, epoch);
    struct buf opened = {0}, tried = {0};
    const struct epoch_keys *keys;
    for (size_t i = 0; (keys = ring_at(ring, i)) && !epoch_open(&opened, &held->article, keys); i++)
        continue;
    bool shown = keys && store_copy(spool, key, held, buf_span(&opened));
    /* local.replies is open to readers that have not logged in. */
    if (shown && !key_equal(&held->entry.author, &ring->owner) &&
        replies_answers(spool, &held->article, &ring->owner))
        pointer_add(spool, key, &held->article);
    pack_number(&tried, ring->envelopes, 4);
    if (keys)
        relations_delete(
            spool, &(struct relation){RELATION_SEALED, ring->subject, .owner = held->entry.id});
    else
        relations_add(spool, RELATION_SEALED, &ring->subject, &held->entry, buf_span(&tried));
    buf_free(&opened);
    buf_free(&tried);
    return shown;
}

bool closed_open_waiting(const char *state_dir, const struct key_pair *user, uint64_t *opened,
                         struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct msgid_list waiting = {0};
    closed_list_waiting(spool, &waiting);
    bool sound = spool_close(spool, error);
    struct reading_key *key = reading_key_of(user);
    struct key_ring ring = {.owner = user->public};
    box_key_of(&ring.user, user);
    for (size_t next = 0; sound && next < waiting.count;) {
        uint64_t shown = 0;
        spool = spool_open_to_write(state_dir, OPEN_OCTETS + ARTICLE_MAX, error);
        for (size_t octets = 0; spool && octets < OPEN_OCTETS && next < waiting.count; next++) {
            struct held held;
            if (articles_load(spool, &waiting.items[next], &held))
                shown += open_post(spool, &ring, key, &held);
            octets += held.raw.len + ROW_OCTETS;
            articles_release(&held);
        }
        sound = spool && spool_close(spool, error);
        *opened += sound ? shown : 0;
    }
    free_ring(&ring);
    reading_key_free(key);
    free(waiting.items);
    return sound;
}

static bool open_copy(struct spool *spool, const struct reading_key *key, const struct msgid *id,
                      struct held *held)
{
    struct relations copies = relations_to(spool, RELATION_OPENED, id);
    bool opened = key && copies.count && plain_open(held, buf_span(&copies.items[0].value), key);
    relations_free(&copies);
    return opened;
}

void closed_open_held(struct spool *spool, const struct reading_key *key, struct held *held)
{
    open_copy(spool, key, &held->entry.id, held);
}

void closed_open_reactions(struct spool *spool, const struct reading_key *key,
                           struct relations *reactions)
{
    size_t kept = 0;
    for (size_t i = 0; i < reactions->count; i++) {
        struct relation *reaction = &reactions->items[i];
        struct held held = {0};
        if (!reaction->value.len && open_copy(spool, key, &reaction->owner, &held))
            buf_add(&reaction->value, held.article.reaction);
        articles_release(&held);
        if (reaction->value.len)
            reactions->items[kept++] = *reaction;
        else
            buf_free(&reaction->value);
    }
    reactions->count = kept;
}
