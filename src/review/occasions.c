#include "review/occasions.h"

#include "base/text.h"
#include "outbox/events.h"

enum { REASON_CHARACTERS = 2000 };

/* The reason is another's text, so it is set off from the leaf's own. */
static void add_reason(struct buf *body, struct span reason)
{
    reason = text_head(text_trim(reason), REASON_CHARACTERS);
    buf_add_text(body, reason.len ? "\nThe reason given:\n" : "\nNo reason was given.\n");
    for (struct span line; span_next_line(&reason, &line);)
        buf_printf(body, "> %.*s\n", SPAN_ARG(line));
}

static void describe_approval(struct event *event, const struct article *article,
                              const struct key *user)
{
    struct key moderator;
    if (!key_parse(article_header(article, "Approved-By"), &moderator) ||
        key_equal(&moderator, user))
        return;
    buf_printf(&event->key, "approved %.*s", SPAN_ARG(article->message_id));
    buf_printf(&event->subject, "Approved: %.*s", SPAN_ARG(article->subject));
    buf_printf(&event->body,
               "A moderator has approved your post, and it now stands in %.*s as\n%.*s\n",
               SPAN_ARG(article->group), SPAN_ARG(article->message_id));
}

static void describe_ban(struct event *event, const struct group *group,
                         const struct manifest *manifest, const struct key *user)
{
    if (!manifest || !manifest_lists(&manifest->banned, user))
        return;
    /* Every later manifest repeats the ban, and is no news. */
    struct span reason = manifest_ban_reason(manifest, user);
    buf_printf(&event->key, "banned %s %.*s %.*s", group->id.text,
               SPAN_ARG(manifest_ban_since(manifest, user)), SPAN_ARG(reason));
    buf_printf(&event->subject, "Banned from %s", group->id.text);
    buf_printf(&event->body, "You are banned from %s.\nYou can read it, but not post to it.\n",
               group->id.text);
    add_reason(&event->body, reason);
}

static void describe_removal(struct event *event, const struct article *article)
{
    buf_printf(&event->key, "removed %.*s", SPAN_ARG(article->group));
    buf_printf(&event->subject, "Group removed: %.*s", SPAN_ARG(article->group));
    buf_printf(&event->body,
               "The owner has removed %.*s, with its posts.\n"
               "Your own and those that you have archived are still held.\n",
               SPAN_ARG(article->group));
    add_reason(&event->body, article->body);
}

static void describe(struct event *event, struct spool *spool, const struct viewer *viewer,
                     const struct article *article)
{
    const struct key *user = viewer_key(viewer);
    bool own = user && key_equal(user, &article->author);
    if (!own && !article_kind_is_control(article->kind))
        return;
    struct group *group = groups_find(spool, article->group);
    /* A group that never gave out a number was never in the reader. */
    if (!group || !group->high || !viewer_keeps(viewer, group->id.text))
        return;
    if (!msgid_equal(&group->manifest_id, &article->id)) {
        if (own)
            describe_approval(event, article, user);
    } else if (group->removed && !own) {
        describe_removal(event, article);
    } else if (user) {
        describe_ban(event, group, groups_manifest(spool, group), user);
    }
}

bool occasions_tell(struct spool *spool, const struct viewer *viewer, const struct article *article,
                    struct error *error)
{
    struct event event = {0};
    describe(&event, spool, viewer, article);
    bool told = !event.key.len || !spool_ok(spool) || events_add(viewer->state_dir, &event, error);
    events_free(&event);
    return told;
}
