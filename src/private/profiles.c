#include "private/profiles.h"

#include "article/json.h"
#include "article/profile.h"
#include "private/closed.h"
#include "private/mailbox.h"
#include "private/plain.h"
#include "spool/envelopes.h"

enum { MOST_PICTURE_OCTETS = 11264 };

/* The search in one context.  Without a key it only counts what it would open. */
struct search {
    struct spool *spool;
    const struct reading_key *key;
    const struct fingerprint *author;
    size_t candidates;

    json_t *newest;
    int64_t date;
    uint64_t sequence; /* of its arrival, which decides between equal dates */
};

static bool is_author(const struct search *search, const struct key *key)
{
    return strcmp(key_fingerprint(key).text, search->author->text) == 0;
}

/* NULL unless the body is a valid profile. */
static json_t *parse(struct span body)
{
    json_t *profile = json_load_canonical(body), *picture = json_object_get(profile, "avatar");
    bool fits = !picture || json_dumpb(picture, NULL, 0, JSON_COMPACT) <= MOST_PICTURE_OCTETS;
    json_object_del(profile, "avatar");
    if (fits && profile_valid(profile))
        return profile;
    json_decref(profile);
    return NULL;
}

static void consider(struct search *search, const struct article *opened, uint64_t sequence)
{
    bool is_newer = !search->newest || opened->date > search->date ||
                    (opened->date == search->date && sequence > search->sequence);
    json_t *profile = is_newer && opened->author_key.data && is_author(search, &opened->author) &&
                              plain_has_type(opened, PROFILES_TYPE)
                          ? parse(opened->body)
                          : NULL;
    if (!profile)
        return;
    json_decref(search->newest);
    search->newest = profile;
    search->date = opened->date;
    search->sequence = sequence;
}

static void search_mail(struct search *search)
{
    struct msgid_list ids = {0};
    mail_all(search->spool, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct mail mail;
        struct held letter = {0};
        if (!mail_find(search->spool, &ids.items[i], &mail) || mail.origin != MAIL_RECEIVED ||
            mail.state != MAIL_OPENED || mail.list != MAIL_UNLISTED)
            continue;
        search->candidates++;
        if (mailbox_load(search->spool, search->key, &mail.id, &letter))
            consider(search, &letter.article, mail.sequence);
        articles_release(&letter);
    }
    free(ids.items);
}

/* A profile is among the posts that have no number. */
static void search_group(struct search *search, const struct group *group)
{
    struct msgid_list ids = {0};
    articles_dated_before(search->spool, group, INT64_MAX, SIZE_MAX, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct held post = {0};
        if (!articles_find(search->spool, &ids.items[i], &post.entry) || post.entry.number ||
            post.entry.kind != KIND_ENCRYPTED || !is_author(search, &post.entry.author))
            continue;
        search->candidates++;
        if (search->key && articles_load(search->spool, &ids.items[i], &post)) {
            closed_open_held(search->spool, search->key, &post);
            if (!post.article.encrypted.data)
                consider(search, &post.article, post.entry.sequence);
        }
        articles_release(&post);
    }
    free(ids.items);
}

/* Ends the search in one context.  A profile with neither text nor links withdraws the others. */
static void conclude(struct search *search, const char *context, json_t *found)
{
    if (json_member_span(search->newest, "about").len ||
        json_array_size(json_object_get(search->newest, "links")))
        json_object_set(found, context, search->newest);
    json_decref(search->newest);
    search->newest = NULL;
}

static json_t *search_all(struct search *search)
{
    json_t *found = json_object();
    search_mail(search);
    conclude(search, MAILBOX_GROUP, found);
    for (struct envelopes_place place = {0}; envelopes_next(search->spool, &place);) {
        const struct group *group = groups_find(search->spool, span_of(place.group.text));
        if (group && !group->removed)
            search_group(search, group);
        conclude(search, place.group.text, found);
        place.epoch = UINT64_MAX;
    }
    return found;
}

bool profiles_may_have(struct spool *spool, const struct fingerprint *author)
{
    struct search search = {spool, .author = author};
    json_decref(search_all(&search));
    return search.candidates > 0;
}

json_t *profiles_load(struct spool *spool, const struct reading_key *key,
                      const struct fingerprint *author)
{
    return search_all(&(struct search){spool, key, .author = author});
}
