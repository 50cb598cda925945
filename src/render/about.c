#include "render/about.h"

#include "article/json.h"
#include "article/marks.h"
#include "base/clock.h"
#include "base/text.h"
#include "people/standing.h"
#include "render/markdown.h"
#include "rules/councils.h"
#include "spool/overview.h"

#include <inttypes.h>

enum { TITLE_CHARACTERS = 128 };

#define LABEL "%-12s"

void about_add_title(struct buf *out, const struct manifest *manifest)
{
    text_add_line(out, text_trim(text_head(text_trim(manifest_title(manifest)), TITLE_CHARACTERS)));
}

static void add_paragraph(struct buf *out, struct span text)
{
    text = text_trim(text);
    if (!text.len)
        return;
    text_add_lines(out, text, "\r\n");
    buf_add_text(out, "\r\n\r\n");
}

/* "rules" is the charter's older name (UN-RFC 0014). */
static void add_charter(struct buf *out, const json_t *json)
{
    bool is_old = !json_member_span(json, "charter").data;
    struct span charter = json_member_span(json, is_old ? "rules" : "charter");
    if (charter.len &&
        overview_is_markdown(json_member_span(json, is_old ? "rules_type" : "charter_type"))) {
        markdown_add_text(out, charter);
        buf_add_text(out, "\r\n");
    } else {
        add_paragraph(out, charter);
    }
}

/* Keys are shown as the addresses that their posts have. */
static void add_keys(struct buf *out, const char *label, const struct key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buf_printf(out, LABEL "%s@" MARK_DOMAIN "\r\n", i ? "" : label,
                   key_fingerprint(&keys[i]).text);
}

static const char *type_meaning(const struct manifest *manifest)
{
    switch (manifest->type) {
    case GROUP_OPEN:
        return "anyone may post";
    case GROUP_MODERATED:
        return "a moderator approves each post";
    case GROUP_CHANNEL:
        return manifest->takes_comments ? "its posters start threads, and anyone may comment"
                                        : "only its posters may post";
    default:
        return "its articles are encrypted, and only members can read them";
    }
}

static void add_reactions(struct buf *out, const struct manifest *manifest)
{
    const json_t *set = json_object_get(manifest->json, "reactions");
    buf_printf(out, LABEL, "Reactions:");
    for (size_t i = 0; i < json_array_size(set); i++) {
        buf_add_text(out, i ? " " : "");
        text_add_line(out, json_span(json_array_get(set, i)));
    }
    if (json_is_string(set))
        buf_add_text(out, "any emoji");
    else if (!json_array_size(set))
        buf_add_text(out, manifest_takes_reaction(manifest, SPAN("👍")) ? "the usual six" : "none");
    buf_add_text(out, "\r\n");
}

static void add_council(struct buf *out, const struct council *council, bool disputed)
{
    buf_printf(out, LABEL "a council of %zu%s\r\n", "Owner:", council->count,
               disputed ? "; disputed, since it has signed two rival manifests after this one"
                        : "");
    for (size_t i = 0; i < council->count; i++) {
        const struct member *member = &council->members[i];
        buf_printf(out, LABEL "%s@" MARK_DOMAIN "%s%s\r\n",
                   i ? "" : "Members:", key_fingerprint(&member->key).text,
                   member->full ? "" : ", on probation",
                   member->by_founder ? ", admitted by the founder" : "");
    }
}

static void add_owner(struct buf *out, struct spool *spool, struct span group,
                      const struct manifest *manifest)
{
    if (manifest->council)
        add_council(out, manifest->council, councils_disputed(spool, groups_find(spool, group)));
    else
        add_keys(out, "Owner:", &manifest->owner, 1);
    if (manifest->has_owner && manifest->transfers)
        buf_printf(out, LABEL "%.*s@" MARK_DOMAIN "\r\n",
                   "Founder:", SPAN_ARG(group_id_fingerprint(group)));
}

static void add_words(struct buf *out, const char *label, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        buf_printf(out, i ? "%s" : LABEL, i ? ", " : label);
        text_add_line(out, json_span(json_array_get(words, i)));
    }
    buf_add_text(out, json_array_size(words) ? "\r\n" : "");
}

static void add_name(struct buf *out, struct spool *spool, const char *root_list_group,
                     struct span group)
{
    struct hierarchies hierarchies = {.spool = spool, .root_group = root_list_group};
    struct buf sentence = {0};
    buf_printf(out, LABEL "%.*s\r\n", "Group:", SPAN_ARG(group));
    if (root_list_group && standing_of(&hierarchies, group, &sentence) != NAME_FREE)
        buf_printf(out, LABEL "%s\r\n", "Name:", buf_text(&sentence));
    buf_free(&sentence);
    hierarchy_free(&hierarchies);
}

static void add_rules(struct buf *out, struct spool *spool, struct span group,
                      const struct manifest *manifest)
{
    buf_printf(out, LABEL "%s; %s\r\n", "Type:", manifest_type_name(manifest->type),
               type_meaning(manifest));
    add_owner(out, spool, group, manifest);
    add_keys(out, "Moderators:", manifest->moderators.keys, manifest->moderators.count);
    add_keys(out, "Posters:", manifest->posters.keys, manifest->posters.count);
    if (manifest->takes_chat != manifest->takes_posts)
        buf_printf(out, LABEL "only %s\r\n",
                   "Takes:", manifest->takes_chat ? "chat lines" : "posts with a subject");
    add_words(out, "Tags:", json_object_get(manifest->json, "tags"));
    add_words(out, "Languages:", json_object_get(manifest->json, "languages"));
    if (manifest->comment_days != MANIFEST_FOREVER)
        buf_printf(out, LABEL "for %" PRId64 " days\r\n", "Replies:", manifest->comment_days);
    add_reactions(out, manifest);
    buf_printf(out, LABEL "%d bits\r\n", "Postage:", manifest->min_pow);
    if (manifest->min_ripe == CHAIN_UNRIPE)
        buf_printf(out, LABEL "none needed\r\n", "Ripening:");
    else
        buf_printf(out, LABEL "level %d\r\n", "Ripening:", manifest->min_ripe);
    buf_printf(out, LABEL "%" PRId64 " days\r\n", "Retention:", manifest->retention_days);
    if (manifest->expires != INT64_MAX)
        buf_printf(out, LABEL "%s UTC\r\n", "Expires:", clock_format_brief(manifest->expires).text);
}

void about_add_text(struct buf *out, struct spool *spool, const char *root_list_group,
                    struct span group, const struct manifest *manifest)
{
    add_paragraph(out, json_member_span(manifest->json, "title"));
    add_paragraph(out, json_member_span(manifest->json, "description"));
    add_charter(out, manifest->json);
    add_name(out, spool, root_list_group, group);
    add_rules(out, spool, group, manifest);
}
