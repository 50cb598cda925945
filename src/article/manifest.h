/* A group's manifest (UN-RFC 0004 section 3): who owns it and what it takes. */
#ifndef UNSEEN_ARTICLE_MANIFEST_H
#define UNSEEN_ARTICLE_MANIFEST_H

#include "article/article.h"
#include "article/council.h"
#include "ripen/chain.h"

#include <jansson.h>

enum group_type {
    GROUP_OPEN,
    GROUP_MODERATED,
    GROUP_CHANNEL,
    GROUP_CLOSED,
    GROUP_INBOX,
    GROUP_STATE,
};

struct key_list {
    struct key *keys;
    size_t count;
};

/* Every count of days is clamped to this, so that it cannot overflow when turned into seconds. */
#define MANIFEST_FOREVER INT64_C(10000000)

enum { MANIFEST_MAX_PINS = 25 };

struct manifest {
    json_t *json; /* all of it, for the fields that only people read */
    struct msgid id;
    int64_t date;
    int64_t serial;
    enum group_type type;
    struct span view; /* absent for the default, threads */
    bool has_owner;   /* a council group has none */
    struct key owner;
    size_t transfers;        /* the links from the founder to the owner, unverified */
    struct council *council; /* NULL if it has an owner */
    struct key_list moderators, posters, banned;
    struct key_list readers; /* of a team inbox */
    int min_pow;
    int min_ripe; /* a level, or CHAIN_UNRIPE */
    int64_t retention_days;
    int64_t expires; /* INT64_MAX if never */
    bool local;
    bool takes_posts, takes_chat, takes_comments;
    bool takes_shares, gives_shares; /* share_into and share_from */
    int64_t comment_days;            /* MANIFEST_FOREVER if unlimited */
    size_t max_pins;
    struct chain *chain; /* a well-formed ripening field, unverified; or NULL */
};

/* Reads a manifest article and checks each field's form.  Whether its author may issue it is for
 * the rules.  Returns NULL unless *verdict is good.  The result does not point into article. */
struct manifest *manifest_parse(const struct article *article, struct verdict *verdict);
void manifest_free(struct manifest *manifest);

const char *manifest_type_name(enum group_type type);

/* The title, else the description, else nothing.  Not cleaned. */
struct span manifest_title(const struct manifest *manifest);

bool manifest_lists(const struct key_list *list, const struct key *key);

/* The reason that the manifest gives for banning key, if any.  Not cleaned. */
struct span manifest_ban_reason(const struct manifest *manifest, const struct key *key);

/* The same for when it was banned, as the owner wrote it. */
struct span manifest_ban_since(const struct manifest *manifest, const struct key *key);

/* Reads an array of at most max different keys.  Free list->keys either way. */
bool manifest_read_key_set(const json_t *entries, size_t max, struct key_list *list);

bool manifest_owned_by(const struct manifest *manifest, const struct key *key);

/* The owner or a moderator. */
bool manifest_moderated_by(const struct manifest *manifest, const struct key *key);

/* Whether both have the same owner, and the same moderators in the same order. */
bool manifest_same_moderators(const struct manifest *a, const struct manifest *b);

/* Whether key needs no approval and may start threads.  Bans are not considered. */
bool manifest_lets_post(const struct manifest *manifest, const struct key *key);

bool manifest_takes_reaction(const struct manifest *manifest, struct span emoji);

#endif
