/* The actions of "manage" that name a group. */
#include "ctl/manage.h"

#include "article/build.h"
#include "article/json.h"
#include "article/link.h"
#include "base/plural.h"
#include "base/text.h"
#include "catalog/group_name.h"
#include "ctl/reading.h"
#include "draft/managing.h"
#include "manage/fields.h"
#include "nntp/wildmat.h"
#include "private/opening.h"
#include "spool/overview.h"

#include <ctype.h>

enum { BAN_REASON_CHARACTERS = 200 };

static struct span group_of(const struct manage *manage)
{
    return span_of(manage->group.text);
}

/* Reads NAME, which may have the user's fingerprint after it already. */
static bool read_own_name(struct manage *manage)
{
    struct span typed = span_of(manage->object);
    if (link_read_group(typed, &manage->group) &&
        group_id_belongs_to(group_of(manage), &manage->user))
        return true;
    manage->group = group_id_make(manage->object, &manage->user);
    for (char *letter = manage->group.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return typed.len <= GROUP_NAME_MAX && group_id_valid(group_of(manage));
}

/* A name means the user's own group before any other, also one that is yet to be sent. */
static bool find_group(struct manage *manage, struct error *error)
{
    const struct config *config = &manage->run->config;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    struct buf own = {0};
    bool may_be_own = read_own_name(manage);
    bool is_held = may_be_own && groups_manifest(spool, groups_find(spool, group_of(manage)));
    bool found =
        !may_be_own || is_held || managing_foresee(spool, config, group_of(manage), &own, error);
    if (found && !is_held && !own.len)
        found = group_name_resolve(spool, span_of(manage->object), GROUPS_HELD, &manage->group,
                                   error) == 1;
    buf_free(&own);
    return spool_close(spool, error) && found;
}

static bool look_for_author(void *context, const struct overview *row)
{
    struct who *who = context;
    who->has_key = strcmp(key_fingerprint(&row->author).text, who->fingerprint.text) == 0;
    who->key = row->author;
    return !who->has_key;
}

/* Where no ripening is asked for, an author's posts may be the only source of the key. */
static bool find_person(const struct manage *manage, struct span typed, struct who *who,
                        struct error *error)
{
    const struct config *config = &manage->run->config;
    if (!reading_find_person(manage->run, typed, who, error))
        return false;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    const struct group *group = groups_find(spool, group_of(manage));
    if (!who->has_key && group)
        overview_walk_back(spool, group, group->high, look_for_author, who);
    return spool_close(spool, error);
}

static json_t *string_for(const struct who *who)
{
    return json_string(who->has_key ? key_format(&who->key).text : who->fingerprint.text);
}

static bool read_person(void *manage, struct span typed, json_t **person, struct error *error)
{
    struct who who;
    bool found = find_person(manage, typed, &who, error);
    *person = found ? string_for(&who) : NULL;
    return found;
}

static bool read_fields(struct manage *manage, json_t *change, struct error *error)
{
    struct fields fields = {change, read_person, manage, .takes_unknown = manage->yes};
    bool read = true;
    for (char **word = manage->rest; read && *word; word++)
        read = fields_read(&fields, span_of(*word), error);
    return read;
}

static bool queue_change(struct manage *manage, const json_t *change, const char *detail,
                         const char *what, struct error *error)
{
    buf_printf(&manage->draft, "Newsgroups: %s\r\nControl: manifest\r\nAction: %s %s\r\n\r\n",
               manage->group.text, manage->verb, detail);
    change_add_text(&manage->draft, change);
    return manage_queue_draft(manage, &kind_manifest, what, error);
}

static bool subscribe(void *context, struct choices *choices, struct error *error)
{
    const struct manage *manage = context;
    const struct config *config = &manage->run->config;
    (void)error;
    if (!choices_keeps(choices, config->keep, group_of(manage)) ||
        !wildmat_match(span_of(config->groups), group_of(manage)))
        choices_subscribe(choices, manage->group.text, true);
    return true;
}

static bool queue_first_key(struct manage *manage, struct error *error)
{
    buf_printf(&manage->draft, "Newsgroups: %s\r\nAction: open\r\n\r\n", manage->group.text);
    return manage_queue_draft(manage, &kind_membership, "its first key", error);
}

static bool make_group(struct manage *manage, json_t *change, struct error *error)
{
    const struct invocation *run = manage->run;
    if (!read_fields(manage, change, error) ||
        !fields_complete_new(change, group_id_name(group_of(manage)), &manage->user, &run->config,
                             error))
        return false;
    const json_t *set = json_object_get(change, "set");
    struct span type = json_member_span(set, "type");
    bool closed = span_is(type, "closed");
    if ((closed && !manage_require_private(manage, "a closed group", error)) ||
        !queue_change(manage, change, type.data, "new group", error) ||
        !choices_change(run->config.state_dir, subscribe, manage, error) ||
        (closed && !queue_first_key(manage, error)))
        return false;
    struct error lack;
    if (span_is(type, "moderated") && !manage_require_private(manage, "getting submissions", &lack))
        log_notice(&run->log, "%s", lack.text);
    if (closed && (json_object_get(set, "title") || json_object_get(set, "description")))
        log_notice(&run->log, "anybody can read a closed group's name, title and description");
    if (!manage->run->json)
        printf("%s\n", manage->group.text);
    return true;
}

bool manage_new(struct manage *manage, struct error *error)
{
    if (!read_own_name(manage))
        return error_set(error, EX_DATAERR,
                         "a group's name is up to %d of a-z, 0-9, \"+\", \"_\" and \"-\", in parts "
                         "with dots between, such as dk.snak",
                         GROUP_NAME_MAX);
    json_t *change = json_pack("{sb}", "new", true);
    bool made = make_group(manage, change, error);
    json_decref(change);
    return made;
}

bool manage_set(struct manage *manage, struct error *error)
{
    json_t *change = json_object();
    struct buf names = {0};
    for (char **word = manage->rest; *word; word++)
        buf_printf(&names, "%s%.*s", names.len ? ", " : "", (int)strcspn(*word, "+="), *word);
    bool queued = find_group(manage, error) && read_fields(manage, change, error) &&
                  queue_change(manage, change, buf_text(&names), "change", error);
    buf_free(&names);
    json_decref(change);
    return queued;
}

static json_t *ban_of(const struct who *who, bool bans, const struct buf *reason)
{
    return bans ? json_pack("{s{s[{so ss*}]}}", "add", "banned", "key", string_for(who), "reason",
                            reason->len ? reason->data : NULL)
                : json_pack("{s{s[s]}}", "drop", "banned", who->fingerprint.text);
}

/* Else a mistyped fingerprint would pass for a ban that was lifted. */
static bool check_banned(const struct manage *manage, const json_t *lifting, const struct who *who,
                         struct error *error)
{
    const struct config *config = &manage->run->config;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    struct buf body = {0};
    bool read = spool && managing_foresee(spool, config, group_of(manage), &body, error);
    json_t *fields = json_load_canonical(buf_span(&body));
    bool banned = !change_is_in_effect(lifting, fields);
    json_decref(fields);
    buf_free(&body);
    return spool && spool_close(spool, error) && read &&
           (banned || error_set(error, EX_DATAERR, "%s is not banned from %s",
                                who->fingerprint.text, manage->group.text));
}

bool manage_ban(struct manage *manage, struct error *error)
{
    bool bans = strcmp(manage->verb, "ban") == 0;
    struct who who;
    if (!find_group(manage, error) || !find_person(manage, span_of(*manage->rest), &who, error))
        return false;
    if (bans && strcmp(who.fingerprint.text, key_fingerprint(&manage->user).text) == 0)
        return error_set(error, EX_DATAERR, "you cannot ban yourself");
    struct buf reason = {0};
    bool queued = manage_add_note(&reason, manage->rest + 1, " ", error) &&
                  (text_length(buf_span(&reason)) <= BAN_REASON_CHARACTERS ||
                   error_set(error, EX_DATAERR, "the reason for a ban has room for %d characters",
                             BAN_REASON_CHARACTERS));
    if (queued && !bans && reason.len)
        log_notice(&manage->run->log, "the reason is not sent: a lifted ban leaves no entry");
    json_t *change = queued ? ban_of(&who, bans, &reason) : NULL;
    queued = queued && (bans || check_banned(manage, change, &who, error)) &&
             queue_change(manage, change, who.fingerprint.text, bans ? "ban" : "lifting of the ban",
                          error);
    json_decref(change);
    buf_free(&reason);
    return queued;
}

static bool find_posts(const struct manage *manage, const struct who *who, struct msgid_list *posts,
                       struct error *error)
{
    struct spool *spool = spool_open_to_read(manage->run->config.state_dir, error);
    const struct group *group = spool ? groups_find(spool, group_of(manage)) : NULL;
    struct msgid_list all = {0};
    struct entry entry;
    if (group)
        articles_dated_before(spool, group, INT64_MAX, SIZE_MAX, &all);
    for (size_t i = 0; i < all.count; i++)
        if (articles_find(spool, &all.items[i], &entry) && !article_kind_is_control(entry.kind) &&
            strcmp(key_fingerprint(&entry.author).text, who->fingerprint.text) == 0)
            msgid_list_add(posts, entry.id);
    free(all.items);
    return spool && spool_close(spool, error) &&
           (posts->count || error_set(error, EX_DATAERR, "no post by %s is held in %s",
                                      who->fingerprint.text, manage->group.text));
}

bool manage_clear(struct manage *manage, struct error *error)
{
    struct who who;
    struct msgid_list posts = {0};
    bool queued =
        find_group(manage, error) && find_person(manage, span_of(*manage->rest), &who, error) &&
        find_posts(manage, &who, &posts, error) &&
        (manage->yes ||
         error_set(
             error, EX_USAGE,
             "that would cancel %s by %s in %s, which cannot be undone. To go ahead, give --yes",
             plural(posts.count, "post").text, who.fingerprint.text, manage->group.text)) &&
        manage_cancel_posts(manage, &posts, manage->rest + 1, error);
    free(posts.items);
    return queued;
}

bool manage_member(struct manage *manage, struct error *error)
{
    bool invites = strcmp(manage->verb, "invite") == 0;
    struct who who;
    struct opening opening;
    if (!find_group(manage, error) || !find_person(manage, span_of(*manage->rest), &who, error) ||
        !manage_require_private(manage, "a closed group", error) ||
        !opening_run(manage->run->config.state_dir, NULL, &opening, error))
        return false;
    buf_printf(&manage->draft, "Newsgroups: %s\r\nAction: %s %s%s\r\n\r\n", manage->group.text,
               manage->verb, who.has_key ? key_format(&who.key).text : who.fingerprint.text,
               !invites && manage->yes ? " anyway" : "");
    if (!manage_add_note(&manage->draft, manage->rest + 1, "\r\n", error))
        return false;
    buf_add_text(&manage->draft, "\r\n");
    return manage_queue_draft(manage, &kind_membership, invites ? "invitation" : "expulsion",
                              error);
}

bool manage_remove(struct manage *manage, struct error *error)
{
    static const char consequence[] =
        "cannot be undone: every node deletes the group with all its posts, and nobody, not even "
        "you, can ever use its Group ID again";
    if (!find_group(manage, error))
        return false;
    /* A key-bound group is refused with --yes too, and that is the better thing to be told. */
    if (!manage->yes && !group_id_key_bound(group_of(manage)))
        return error_set(error, EX_USAGE, "removing %s %s. To go ahead, give --yes",
                         manage->group.text, consequence);
    buf_printf(&manage->draft, "Newsgroups: %s\r\nControl: rmgroup\r\n\r\n", manage->group.text);
    if (!manage_add_note(&manage->draft, manage->rest, "\r\n", error))
        return false;
    buf_add_text(&manage->draft, *manage->rest ? "\r\n" : "Removed by its owner.\r\n");
    if (!manage_queue_draft(manage, &kind_removal, "removal", error))
        return false;
    log_notice(&manage->run->log, "once it is sent, it %s", consequence);
    return true;
}
