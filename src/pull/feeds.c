#include "pull/feeds.h"

#include "article/group_id.h"
#include "base/limits.h"
#include "base/map.h"
#include "nntp/wildmat.h"
#include "rules/rulebook.h"

/* What is learnt from one header after another.  The first three are sets. */
struct feed_search {
    struct map controls; /* the numbers of manifests, pins and unpins */
    struct map targets;  /* the IDs that are pinned */
    struct map edits;    /* the numbers of their later versions */
    struct msgid_list *ids, posts;
};

static void note_control(struct feed_search *search, struct span number, struct span control)
{
    struct span verb, argument;
    struct msgid target;
    const struct kind_rules *rules = rulebook_find_control(control);
    span_next_word(&control, &verb);
    if (search->controls.count == LIMIT_FEED_STATE || rules->state == STATE_NEVER ||
        !map_add(&search->controls, number))
        return;
    if (rules->sets && span_next_word(&control, &argument) && msgid_parse(argument, &target))
        map_add(&search->targets, msgid_span(&target));
}

static void note_supersedes(struct feed_search *search, struct span number, struct span versions)
{
    struct msgid id;
    for (struct span word; span_next_word(&versions, &word);)
        if (search->edits.count < LIMIT_FEED_STATE && msgid_parse(word, &id) &&
            map_get(&search->targets, msgid_span(&id)))
            map_add(&search->edits, number);
}

static void note_id(struct feed_search *search, struct span number, struct span text)
{
    struct msgid id;
    if (!msgid_parse(span_trim(text), &id))
        return;
    if (map_get(&search->controls, number))
        msgid_list_add(search->ids, id);
    else if (map_get(&search->edits, number) || map_get(&search->targets, msgid_span(&id)))
        msgid_list_add(&search->posts, id);
}

static const struct feed_header {
    const char *name;
    void (*note)(struct feed_search *search, struct span number, struct span value);
} headers[] = {{"Control", note_control}, {"Supersedes", note_supersedes}, {"Message-ID", note_id}};

size_t feeds_ask(struct peer *peer, const char *wildmat)
{
    size_t feeds = 0;
    for (struct span rest = span_of(wildmat), id; span_next_field(&rest, ',', &id);) {
        if (!group_id_valid(id) || !group_id_named(id, "feed") ||
            !wildmat_match(span_of(wildmat), id))
            continue;
        peer_send(peer, "GROUP %.*s", SPAN_ARG(id));
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            peer_send(peer, "HDR %s 1-", headers[i].name);
        feeds++;
    }
    return feeds;
}

static bool read_header(struct peer *peer, const struct feed_header *header,
                        struct feed_search *search)
{
    enum { NUMBER_DIGITS = 16 }; /* RFC 3977 section 9.8 */
    struct reply reply;
    if (!peer_read_reply(peer, "HDR", &reply))
        return false;
    if (reply.code != 225)
        return reply.code > 400 || peer_unexpected(peer, "HDR", &reply);
    enum peer_read read;
    for (struct span line, number; (read = peer_read_listing(peer, "HDR", &line)) == PEER_READ;)
        if (span_next_word(&line, &number) && number.len <= NUMBER_DIGITS)
            header->note(search, number, line);
    return read == PEER_READ_END;
}

bool feeds_read(struct peer *peer, struct msgid_list *ids)
{
    struct feed_search search = {.ids = ids};
    struct reply reply;
    /* After a GROUP that fails, HDR fails too or repeats the feed before, which does no harm. */
    bool read = peer_read_reply(peer, "GROUP", &reply);
    for (size_t i = 0; read && i < COUNT_OF(headers); i++)
        read = read_header(peer, &headers[i], &search);
    for (size_t i = 0; i < search.posts.count; i++)
        msgid_list_add(ids, search.posts.items[i]);
    map_free(&search.controls, NULL);
    map_free(&search.targets, NULL);
    map_free(&search.edits, NULL);
    free(search.posts.items);
    return read;
}
