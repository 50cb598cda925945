#include "people/key_groups.h"

#include "article/json.h"
#include "base/clock.h"
#include "identity/identity.h"
#include "spool/articles.h"

enum {
    FRESH_DAYS_LEFT = 727, /* of 730 */
    ASK_DAYS = 150,        /* so that each renewal knows of what other devices have published */
};

bool key_groups_find(const struct upkeep *upkeep, struct span name, struct key_group *group)
{
    char *text = span_dup(name);
    const json_t *entry = json_object_get(upkeep->groups, text);
    *group = (struct key_group){group_id_make(text, &upkeep->user),
                                json_integer_value(json_object_get(entry, "serial")),
                                upkeep_time(entry, "expires"), json_member_span(entry, "body"),
                                upkeep_time(entry, "queued")};
    free(text);
    return group->expires > 0;
}

static bool is_users_manifest(struct span raw, const struct key *user, struct article *article)
{
    return verdict_ok(article_parse(raw, article)) && article->kind == KIND_MANIFEST &&
           key_equal(&article->author, user) && group_id_key_bound(article->group) &&
           group_id_belongs_to(article->group, user) && !group_id_named(article->group, "inbox");
}

void key_groups_note(struct upkeep *upkeep, struct span raw)
{
    struct article article;
    struct verdict verdict;
    struct key_group known;
    struct manifest *manifest =
        is_users_manifest(raw, &upkeep->user, &article) ? manifest_parse(&article, &verdict) : NULL;
    if (manifest && (!key_groups_find(upkeep, group_id_name(article.group), &known) ||
                     manifest->serial > known.serial ||
                     (manifest->expires > known.expires && known.expires < article.date))) {
        char *name = span_dup(group_id_name(article.group));
        json_t *body = manifest->type == GROUP_STATE
                           ? NULL
                           : json_stringn(article.body.data, article.body.len);
        json_object_set_new(upkeep->groups, name,
                            json_pack("{sI sI so*}", "serial", (json_int_t)manifest->serial,
                                      "expires", (json_int_t)manifest->expires, "body", body));
        free(name);
    }
    manifest_free(manifest);
}

static bool note_one(void *raw, struct upkeep *upkeep, struct error *error)
{
    (void)error;
    key_groups_note(upkeep, *(const struct span *)raw);
    return true;
}

bool key_groups_remember(const char *state_dir, const struct key *user, struct span raw,
                         struct error *error)
{
    struct article article;
    return !is_users_manifest(raw, user, &article) ||
           upkeep_change(state_dir, user, note_one, &raw, error);
}

void key_groups_read_spool(struct upkeep *upkeep, struct spool *spool)
{
    const char *name;
    for (size_t i = 0; (name = group_id_key_bound_name(i)); i++) {
        const struct group *group =
            groups_find(spool, span_of(group_id_make(name, &upkeep->user).text));
        struct held held = {0};
        if (group && group->removed)
            json_object_del(upkeep->groups, name);
        else if (group && group->has_manifest && articles_load(spool, &group->manifest_id, &held))
            key_groups_note(upkeep, buf_span(&held.raw));
        articles_release(&held);
    }
}

void key_groups_set_queued(struct upkeep *upkeep, const struct key_group *group, int64_t now)
{
    char *name = span_dup(group_id_name(span_of(group->id.text)));
    json_object_set_new(json_object_get(upkeep->groups, name), "queued", json_integer(now));
    free(name);
}

bool key_groups_is_fresh(int64_t expires, int64_t now)
{
    return expires > now + FRESH_DAYS_LEFT * DAY;
}

static bool start(void *imported, struct upkeep *upkeep, struct error *error)
{
    (void)error;
    if (*(const bool *)imported)
        json_object_set_new(upkeep->file, "state", json_true());
    key_groups_set_asked(upkeep, *(const bool *)imported ? 0 : clock_now());
    return true;
}

bool key_groups_start(const char *state_dir, const struct key *user, bool imported,
                      struct error *error)
{
    return upkeep_change(state_dir, user, start, &imported, error);
}

/* The time may have been noted under a clock that was far ahead. */
bool key_groups_must_ask(const struct upkeep *upkeep, int64_t now)
{
    return llabs(now - upkeep_time(upkeep->file, "asked")) > ASK_DAYS * DAY;
}

void key_groups_set_asked(struct upkeep *upkeep, int64_t now)
{
    json_object_set_new(upkeep->file, "asked", json_integer(now));
}

bool key_groups_wants_state(const struct upkeep *upkeep)
{
    return json_is_true(json_object_get(upkeep->file, "state"));
}

struct span key_groups_state(const struct upkeep *upkeep)
{
    return json_member_span(upkeep->file, "state");
}

void key_groups_set_state(struct upkeep *upkeep, struct span sealed)
{
    if (sealed.len)
        json_object_set_new(upkeep->file, "state", json_clean_string(sealed));
    else
        json_object_del(upkeep->file, "state");
}

bool key_groups_has_found_inbox(const struct upkeep *upkeep)
{
    return span_is(json_member_span(upkeep->file, "inbox"), "found");
}

bool key_groups_load_found_inbox(const char *state_dir, struct key *user, bool *found,
                                 struct error *error)
{
    struct upkeep upkeep;
    enum identity_status status = identity_public(state_dir, IDENTITY_AUTHOR, user, error);
    *found = false;
    if (status != IDENTITY_FOUND)
        return status != IDENTITY_FAILED;
    bool loaded = upkeep_load(&upkeep, state_dir, user, error);
    *found = key_groups_has_found_inbox(&upkeep);
    upkeep_free(&upkeep);
    return loaded;
}

void key_groups_set_inbox_found(struct upkeep *upkeep)
{
    if (!json_object_get(upkeep->file, "inbox"))
        json_object_set_new(upkeep->file, "inbox", json_string("found"));
}

static bool decline_inbox(void *context, struct upkeep *upkeep, struct error *error)
{
    (void)context, (void)error;
    json_object_set_new(upkeep->file, "inbox", json_string("declined"));
    return true;
}

bool key_groups_decline_inbox(const char *state_dir, const struct key *user, struct error *error)
{
    return upkeep_change(state_dir, user, decline_inbox, NULL, error);
}
