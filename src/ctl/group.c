#include "ctl/ctl.h"

#include "action/selection.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/plural.h"
#include "base/text.h"
#include "ctl/output.h"
#include "people/standing.h"
#include "private/members.h"
#include "render/about.h"
#include "render/access.h"
#include "rules/policy.h"
#include "spool/known.h"

struct description {
    struct policy policy;
    bool json;
    const char *root_list_group;
    enum name_standing standing;
    struct group_id id;
    bool stored;
    char status;      /* as access_status gives it */
    bool has_members; /* it is a closed group of the user's */
    struct members members;
    struct buf text;
};

static bool is_banned(const struct description *group, const struct manifest *manifest)
{
    return group->policy.has_user && manifest_lists(&manifest->banned, &group->policy.user);
}

/* What this user may do there, in words. */
static void add_posting(struct buf *out, const struct description *group,
                        const struct manifest *manifest)
{
    const struct policy *policy = &group->policy;
    bool trusted = policy->has_user && manifest_lets_post(manifest, &policy->user);
    if (is_banned(group, manifest)) {
        struct span reason = manifest_ban_reason(manifest, &policy->user);
        buf_add_text(out, reason.len ? "You may not post: you are banned. The reason: "
                                     : "You may not post: you are banned.");
        text_add_line(out, reason);
    } else if (!group->stored) {
        buf_add_text(out, "You may not post until you subscribe: this group is not stored.");
    } else if (group->status == 'm') {
        buf_add_text(out, "You may post, and a moderator decides whether it appears.");
    } else if (group->status == 'y') {
        buf_add_text(out, manifest->type == GROUP_CHANNEL && !trusted
                              ? "You may reply, but not start a thread."
                              : "You may post.");
    } else {
        buf_printf(out, "You may not post: %s.",
                   clock_now() >= manifest->expires  ? "the group has expired"
                   : manifest->type == GROUP_CHANNEL ? "only the channel's posters do"
                   : manifest->type == GROUP_CLOSED  ? "only members do"
                                                     : "the group takes no posts");
    }
}

static void add_members(struct buf *out, const struct description *group)
{
    const struct members *members = &group->members;
    buf_printf(out, "\r\nMembers besides you:%s\r\n",
               members->keys.count || members->unknown ? "" : " none");
    for (size_t i = 0; i < members->keys.count; i++)
        buf_printf(out, "    %s\r\n", key_fingerprint(&members->keys.keys[i]).text);
    if (members->unknown)
        buf_printf(out, "    %s, invited elsewhere\r\n",
                   plural(members->unknown, "unknown key").text);
}

static void set_members(json_t *object, const struct members *members)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < members->keys.count; i++)
        json_array_append_new(keys, json_string(key_format(&members->keys.keys[i]).text));
    json_object_set_new(object, "members", keys);
    json_object_set_new(object, "unknown_members", json_integer((json_int_t)members->unknown));
}

static void add_json(struct description *group, const struct manifest *manifest,
                     struct span posting)
{
    struct key_text owner = key_format(&manifest->owner);
    json_t *object = mem_checked(json_pack(
        "{ss ss ss? so ss sO sb sb so}", "id", group->id.text, "type",
        manifest_type_name(manifest->type), "owner", manifest->has_owner ? owner.text : NULL,
        "title", json_clean_string(manifest_title(manifest)), "manifest_id",
        msgid_format(&manifest->id).text, "manifest", manifest->json, "stored", group->stored,
        "may_post", group->status != 'n', "posting", json_clean_string(posting)));
    json_object_set_new(object, "standing", json_string(standing_word(group->standing)));
    if (group->has_members)
        set_members(object, &group->members);
    char *text = mem_checked(json_dumps(object, JSON_ENSURE_ASCII));
    buf_printf(&group->text, "%s\n", text);
    free(text);
    json_decref(object);
}

static void add_description(struct description *group, struct spool *spool,
                            const struct manifest *manifest)
{
    struct buf posting = {0};
    add_posting(&posting, group, manifest);
    if (group->json) {
        add_json(group, manifest, buf_span(&posting));
    } else {
        about_add_text(&group->text, spool, group->root_list_group, span_of(group->id.text),
                       manifest);
        if (group->has_members)
            add_members(&group->text, group);
        buf_printf(&group->text, "\r\n%s\r\n", buf_text(&posting));
    }
    buf_free(&posting);
}

static void find_members(struct description *group, struct spool *spool, struct group *held)
{
    const struct policy *policy = &group->policy;
    const struct manifest *manifest = groups_manifest(spool, held);
    group->has_members = manifest && manifest->type == GROUP_CLOSED && policy->has_user &&
                         manifest_owned_by(manifest, &policy->user);
    if (group->has_members)
        group->members = members_find(spool, &policy->choices, held, &policy->user, NULL);
}

static bool describe(struct description *group, struct spool *spool, struct span typed,
                     struct error *error)
{
    if (!selection_find_group(spool, typed, &group->id, error))
        return false;
    const struct policy *policy = &group->policy;
    struct span id = span_of(group->id.text);
    struct group *held = groups_find(spool, id);
    group->stored = held && held->has_manifest && policy_keeps(policy, id);
    struct hierarchies hierarchies = {.spool = spool, .root_group = group->root_list_group};
    group->standing = standing_of(&hierarchies, id, NULL);
    hierarchy_free(&hierarchies);
    group->status = 'n';
    if (group->stored)
        group->status =
            access_status(spool, held, policy->has_user ? &policy->user : NULL, clock_now());
    if (group->stored)
        find_members(group, spool, held);
    struct manifest *known = group->stored ? NULL : known_manifest(spool, id);
    const struct manifest *manifest = known ? known : groups_manifest(spool, held);
    if (manifest)
        add_description(group, spool, manifest);
    manifest_free(known);
    return group->text.len ||
           error_set(error, EX_DATAERR, "the manifest of %s is malformed", group->id.text);
}

static bool print_group(struct invocation *run, struct error *error)
{
    const char *state_dir = run->config.state_dir;
    struct description group = {.policy = policy_of(&run->config),
                                .json = run->json,
                                .root_list_group = run->config.root_list_group};
    struct spool *spool = NULL;
    if (policy_load_choices(&group.policy, state_dir, error) &&
        policy_load_user(&group.policy, state_dir, error))
        spool = spool_open_to_read(state_dir, error);
    bool found = spool && describe(&group, spool, span_of(run->args[0]), error);
    bool done = spool && spool_close(spool, error) && found;
    struct buf shown = {0};
    text_add_lines(&shown, buf_span(&group.text), "\n");
    if (done)
        output_span(buf_span(&shown));
    buf_free(&shown);
    buf_free(&group.text);
    free(group.members.keys.keys);
    policy_free(&group.policy);
    return done;
}

const struct program ctl_group = {
    CTL_PROGRAM,
    "group",
    "GROUP",
    "Describes a group: its type, owner, rules and charter, and whether you may post.",
    CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = 1,
    .has_json = true,
    .run = print_group};
