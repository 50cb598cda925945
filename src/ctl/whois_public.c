#include "ctl/whois_public.h"

#include "article/avatar.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/file.h"
#include "choices/follows.h"
#include "files/type.h"
#include "spool/groups.h"
#include "spool/known.h"
#include "timeline/feeds_of.h"

static json_t *describe_avatar(struct buf *picture, struct spool *spool,
                               const struct fingerprint *who)
{
    struct manifest *manifest = known_avatar(spool, who);
    const json_t *avatar = manifest ? json_object_get(manifest->json, "avatar") : NULL;
    json_t *described = NULL;
    if (avatar && clock_now() < manifest->expires && avatar_add_picture(picture, manifest) &&
        span_is(json_member_span(avatar, "type"), type_of(buf_span(picture)).media))
        described = json_pack("{sO sO so}", "type", json_object_get(avatar, "type"), "px",
                              json_object_get(avatar, "px"), "alt",
                              json_clean_string(json_member_span(avatar, "alt")));
    else
        buf_free(picture);
    manifest_free(manifest);
    return described ? described : json_null();
}

void whois_public_describe(json_t *object, struct buf *picture, struct spool *spool,
                           const struct choices *choices, const struct fingerprint *who)
{
    json_t *profile = feeds_of_load_profile(spool, who->text);
    char *feed = mem_printf("feed@%s", who->text);
    const struct group *held = groups_find(spool, span_of(feed));
    bool has_feed = held ? held->has_manifest : known_has(spool, span_of(feed));
    json_object_set_new(object, "profile", profile ? profile : json_null());
    json_object_set_new(object, "avatar", describe_avatar(picture, spool, who));
    json_object_set_new(object, "feed", has_feed ? json_string(feed) : json_null());
    json_object_set_new(object, "followed",
                        json_boolean(choices_get(choices, CHOICE_FOLLOWED_PEOPLE, who->text)));
    free(feed);
}

static bool note_due(void *fingerprint, struct choices *choices, struct error *error)
{
    (void)error;
    choices_set(choices, CHOICE_LOOKED_UP, fingerprint, SPAN(FOLLOWS_DUE));
    return true;
}

bool whois_public_finish(const struct invocation *run, const json_t *object, struct span picture,
                         const char *path, bool fetches, struct error *error)
{
    char *who = span_dup(json_member_span(object, "fingerprint"));
    bool asks = fetches || (path && !picture.len);
    bool noted = !asks || choices_change(run->config.state_dir, note_due, who, error);
    free(who);
    if (!noted)
        return false;
    if (fetches)
        log_notice(&run->log, "the next pull asks for the profile and the avatar, among others");
    else if (!path && json_is_null(json_object_get(object, "profile")))
        log_notice(&run->log, "no profile is held; --fetch has the next pull ask for one");
    if (!path)
        return true;
    if (!picture.len)
        return error_set(error, EX_TEMPFAIL,
                         "no avatar is held; the next pull asks for one, but few nodes carry them");
    if (file_create(path, picture, error))
        return true;
    error->status = EX_CANTCREAT;
    return false;
}
