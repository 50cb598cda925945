/* "feed" and "profile": the groups in which a key presents itself.  Another device may have made
 * them, so each draft is a change that also says how to start the group if no node has it. */
#include "ctl/ctl.h"

#include "article/avatar.h"
#include "article/json.h"
#include "base/commands.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "choices/follows.h"
#include "ctl/output.h"
#include "draft/draft.h"
#include "draft/managing.h"
#include "files/reencode.h"
#include "files/type.h"
#include "identity/identity.h"
#include "manage/fields.h"
#include "manage/profile_fields.h"
#include "timeline/timeline.h"

struct presence {
    const struct invocation *run;
    struct key user;
    struct group_id group; /* of the first draft */
    uint32_t number;
};

/* Sets *fields to those that the user's group will have once the outbox is sent, or to NULL. */
static bool foresee(const struct presence *presence, const char *name, json_t **fields,
                    struct error *error)
{
    const struct config *config = &presence->run->config;
    struct group_id id = group_id_make(name, &presence->user);
    struct buf body = {0};
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    bool read = spool && managing_foresee(spool, config, span_of(id.text), &body, error);
    *fields = json_load_canonical(buf_span(&body));
    buf_free(&body);
    return spool && spool_close(spool, error) && read;
}

static bool queue(struct presence *presence, const char *name, const json_t *change,
                  const char *what, struct error *error)
{
    struct group_id id = group_id_make(name, &presence->user);
    struct buf draft = {0};
    struct draft_receipt receipt;
    buf_printf(&draft, "Newsgroups: %s\r\nControl: manifest\r\nAction: %s\r\n\r\n", id.text, what);
    change_add_text(&draft, change);
    bool queued =
        draft_queue(&presence->run->config, &kind_manifest, buf_span(&draft), &receipt, error);
    buf_free(&draft);
    if (!queued)
        return false;
    if (!presence->number) {
        presence->number = receipt.number;
        presence->group = id;
    }
    /* The receipt starts with the kind's label, for which we have a better word. */
    struct span rest = span_of(receipt.text);
    span_eat(&rest, kind_manifest.label);
    if (!presence->run->json)
        output_say(presence->run, "%s%.*s", what, SPAN_ARG(rest));
    return true;
}

static bool refuse_person(void *context, struct span typed, json_t **person, struct error *error)
{
    (void)context, (void)typed, (void)person;
    return error_set(error, EX_DATAERR, "name people afterwards, with: %s manage set",
                     commands_ctl());
}

/* A subscription could name the feed in the public pull, and so tell whose leaf this is. */
static bool follow_own_feed(void *context, struct choices *choices, struct error *error)
{
    const struct presence *presence = context;
    (void)error;
    follows_add_group(choices, presence->group.text);
    return true;
}

static bool write_feed(const struct presence *presence, json_t *change, struct error *error)
{
    const struct invocation *run = presence->run;
    struct fields fields = {.change = change, .read_person = refuse_person};
    bool read = true;
    for (char **word = run->args + 1; read && *word; word++)
        read = fields_read(&fields, span_of(*word), error);
    json_t *start = json_object();
    read = read && fields_complete_new(start, SPAN("feed"), &presence->user, &run->config, error);
    json_object_set(change, "first", json_object_get(start, "set"));
    json_decref(start);
    return read;
}

static bool new_feed(struct presence *presence, struct error *error)
{
    const struct invocation *run = presence->run;
    json_t *existing = NULL, *change = json_object();
    bool made = foresee(presence, "feed", &existing, error);
    if (made && existing)
        made = error_set(error, EX_DATAERR,
                         "you have %s already; to change it, run: %s manage set feed FIELD=VALUE",
                         group_id_make("feed", &presence->user).text, commands_ctl());
    made = made && write_feed(presence, change, error) &&
           queue(presence, "feed", change, "new feed", error) &&
           choices_change(run->config.state_dir, follow_own_feed, presence, error);
    if (made && !presence->run->json)
        output_say(run, "Your feed is %s. A new post in " TIMELINE_GROUP " goes there",
                   presence->group.text);
    if (made)
        log_notice(&run->log, "a feed is public: anyone can read what you post and share there, "
                              "and what has been sent cannot be recalled");
    json_decref(existing);
    json_decref(change);
    return made;
}

/* A change of profile@ or avatar@.  The first fields are the official client's. */
static json_t *change_of_data(const struct presence *presence, const char *name)
{
    enum { RETENTION_DAYS = 7 };
    return json_pack("{s{si ss ss ss si si ss}}", "first", "v", 1, "name", name, "type", "channel",
                     "owner", key_format(&presence->user).text, "min_pow", 0, "retention_days",
                     RETENTION_DAYS, "view", "data");
}

static bool queue_removal(struct presence *presence, const char *name, const char *what,
                          struct error *error)
{
    json_t *change = change_of_data(presence, name);
    json_object_set_new(change_part(change, "set"), name, json_null());
    json_object_set_new(change, "only_if_held", json_true());
    bool queued = queue(presence, name, change, what, error);
    json_decref(change);
    return queued;
}

struct profile_request {
    json_t *fields; /* a change of the profile's own */
    const char *avatar_path, *avatar_alt;
    json_t *avatar; /* made from those */
};

static bool make_avatar(struct profile_request *request, struct error *error)
{
    const char *path = request->avatar_path;
    struct buf original = {0}, picture = {0}, alt = {0};
    bool made = fields_add_text(&alt, span_of(request->avatar_alt), " ", "avatar_alt", error) &&
                (text_length(buf_span(&alt)) <= AVATAR_ALT_CHARACTERS ||
                 error_set(error, EX_DATAERR, "avatar_alt has room for %d characters",
                           AVATAR_ALT_CHARACTERS));
    enum file_status status =
        made ? file_read(path, LIMIT_PICTURE_OCTETS, &original, error) : FILE_READ;
    if (status != FILE_READ)
        error->status = status == FILE_TOO_LARGE ? EX_DATAERR : EX_NOINPUT;
    made = made && status == FILE_READ &&
           (reencode_square(&picture, buf_span(&original), AVATAR_PIXELS, AVATAR_OCTETS, error) ||
            error_wrap(error, "%s", path));
    if (made)
        request->avatar =
            avatar_to_json(buf_span(&picture), type_of(buf_span(&picture)).media, buf_span(&alt));
    buf_free(&original);
    buf_free(&picture);
    buf_free(&alt);
    return made;
}

static bool read_profile(struct profile_request *request, char **words, struct error *error)
{
    for (; *words; words++) {
        struct span rest = span_of(*words);
        if (span_eat(&rest, "avatar="))
            request->avatar_path = *words + strlen("avatar=");
        else if (span_eat(&rest, "avatar_alt="))
            request->avatar_alt = *words + strlen("avatar_alt=");
        else if (!profile_fields_read(request->fields, rest, error))
            return false;
    }
    if (request->avatar_path && *request->avatar_path)
        return make_avatar(request, error);
    return !request->avatar_alt || error_set(error, EX_USAGE, "avatar_alt goes with avatar=FILE");
}

static bool has_link(const json_t *profile, const json_t *link)
{
    const json_t *links = json_object_get(profile, "links");
    for (size_t i = 0; i < json_array_size(links); i++)
        if (json_equal(json_object_get(json_array_get(links, i), "value"),
                       json_object_get(link, "value")))
            return true;
    return false;
}

static void warn_of_links(const struct log *log, const json_t *before, const json_t *part)
{
    const json_t *links = json_object_get(part, "links");
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        if (!span_is(json_member_span(link, "kind"), "onion") && !has_link(before, link))
            log_notice(log, "the link to %.*s ties your key to that account, for good",
                       SPAN_ARG(json_member_span(link, "value")));
    }
}

static bool queue_profile(struct presence *presence, json_t *fields, struct error *error)
{
    json_t *change = change_of_data(presence, "profile");
    json_object_set_new(change_part(fields, "set"), "v", json_integer(1));
    json_object_set(change_part(change, "within"), "profile", fields);
    bool queued = queue(presence, "profile", change, "profile", error);
    json_decref(change);
    return queued;
}

static bool keep_own_avatar(void *context, struct choices *choices, struct error *error)
{
    const struct presence *presence = context;
    (void)error;
    choices_set(choices, CHOICE_LOOKED_UP, key_fingerprint(&presence->user).text, SPAN(""));
    return true;
}

static bool queue_avatar(struct presence *presence, json_t *avatar, struct error *error)
{
    if (!avatar)
        return queue_removal(presence, "avatar", "removal of the avatar", error);
    json_t *change = change_of_data(presence, "avatar");
    json_object_set(change_part(change, "set"), "avatar", avatar);
    bool queued =
        choices_change(presence->run->config.state_dir, keep_own_avatar, presence, error) &&
        queue(presence, "avatar", change, "avatar", error);
    json_decref(change);
    if (queued)
        log_notice(&presence->run->log,
                   "the picture goes without its metadata, and only to nodes that take avatars");
    return queued;
}

static bool set_profile(struct presence *presence, struct error *error)
{
    const struct invocation *run = presence->run;
    struct profile_request request = {.fields = json_object()};
    json_t *manifest = NULL;
    bool queued =
        read_profile(&request, run->args + 1, error) &&
        foresee(presence, "profile", &manifest, error) &&
        (!json_object_size(request.fields) || queue_profile(presence, request.fields, error)) &&
        (!request.avatar_path || queue_avatar(presence, request.avatar, error));
    const json_t *before = json_object_get(manifest, "profile");
    if (queued && !before && (json_object_size(request.fields) || request.avatar))
        log_notice(&run->log, "a profile is public: anyone can read it, and what has been sent "
                              "cannot be recalled");
    if (queued) {
        warn_of_links(&run->log, before, json_object_get(request.fields, "set"));
        warn_of_links(&run->log, before, json_object_get(request.fields, "add"));
    }
    json_decref(manifest);
    json_decref(request.fields);
    json_decref(request.avatar);
    return queued;
}

static bool remove_profile(struct presence *presence, struct error *error)
{
    return queue_removal(presence, "profile", "removal of the profile", error) &&
           queue_avatar(presence, NULL, error);
}

/* step is NULL if the arguments fit none. */
static bool take_step(struct invocation *run, bool (*step)(struct presence *, struct error *),
                      const char *usage, struct error *error)
{
    struct presence presence = {.run = run};
    if (!step)
        return error_set(error, EX_USAGE, "%s", usage);
    bool done = identity_public(run->config.state_dir, IDENTITY_AUTHOR, &presence.user, error) ==
                    IDENTITY_FOUND &&
                step(&presence, error);
    if (done && run->json)
        output_json(json_pack("{sI ss}", "number", (json_int_t)presence.number, "group",
                              presence.group.text));
    return done;
}

static bool feed(struct invocation *run, struct error *error)
{
    return take_step(run, strcmp(run->args[0], "new") == 0 ? new_feed : NULL,
                     "\"feed\" takes: new [FIELD=VALUE...]", error);
}

static bool profile(struct invocation *run, struct error *error)
{
    bool sets = run->arg_count > 1, fits = strcmp(run->args[0], sets ? "set" : "remove") == 0;
    return take_step(run,
                     !fits  ? NULL
                     : sets ? set_profile
                            : remove_profile,
                     "\"profile\" takes: set|remove [FIELD=VALUE...]", error);
}

const struct program ctl_feed = {
    CTL_PROGRAM,
    "feed",
    "new [FIELD=VALUE...]",
    "Starts your feed, which is public.  It is queued for the next push.",
    .epilogue = "FIELD is a manifest's, such as title.  An empty comments= turns comments off.",
    .has_json = true,
    .run = feed,
    .min_args = 1,
    .max_args = SIZE_MAX};

const struct program ctl_profile = {
    CTL_PROGRAM,
    "profile",
    "set|remove [FIELD=VALUE...]",
    "Publishes or withdraws your profile, which is public.  It is queued for the next push.",
    .epilogue = "Fields, of which those that you leave out stay as they are:\n"
                "  about=TEXT            about_type=plain|markdown\n"
                "  links=KIND:ADDRESS    once for each; or a web address alone\n"
                "  lang=TAG,...          feeds=GROUP,...\n"
                "  bot=true|false        avatar=FILE, and avatar_alt=TEXT\n"
                "An empty value removes a field.  A list also takes += and -=.",
    .has_json = true,
    .run = profile,
    .min_args = 1,
    .max_args = SIZE_MAX};
