#include "review/occasions.h"

#include "base/text.h"
#include "outbox/notices.h"

enum { REASON_CHARACTERS = 2000 };

/* The reason is another's text, so it is set off from the leaf's own. */
static void add_reason(struct buf *body, struct span reason)
{
    reason = text_head(text_trim(reason), REASON_CHARACTERS);
    buf_add_text(body, reason.len ? "\nThe reason given:\n" : "\nNo reason was given.\n");
    for (struct span line; span_next_line(&reason, &line);)
        buf_printf(body, "> %.*s\n", SPAN_ARG(line));
}

static void describe_approval(struct notice *notice, const struct article *article,
                              const struct key *user)
{
    struct key moderator;
    if (!key_parse(article_header(article, "Approved-By"), &moderator) ||
        key_equal(&moderator, user))
        return;
    buf_printf(&notice->key, "approved %.*s", SPAN_ARG(article->message_id));
    buf_printf(&notice->subject, "Approved: %.*s", SPAN_ARG(article->subject));
    buf_printf(&notice->body,
               "A moderator has approved your post, and it now stands in %.*s as\n%.*s\n",
               SPAN_ARG(article->group), SPAN_ARG(article->message_id));
}

static void withdraw(struct spool *spool, const char *cause, const struct group *group)
{
    char *key = mem_printf("%s %s", cause, group->id.text);
    notices_withdraw(spool, key);
    free(key);
}

static void describe_ban(struct notice *notice, struct spool *spool, const struct group *group,
                         const struct manifest *manifest, const struct key *user)
{
    if (!manifest || !manifest_lists(&manifest->banned, user)) {
        withdraw(spool, "banned", group);
        return;
    }
    /* Every later manifest repeats the ban, and is no news. */
    struct span reason = manifest_ban_reason(manifest, user);
    buf_printf(&notice->key, "banned %s %.*s %.*s", group->id.text,
               SPAN_ARG(manifest_ban_since(manifest, user)), SPAN_ARG(reason));
    buf_printf(&notice->subject, "Banned from %s", group->id.text);
    buf_printf(&notice->body, "You are banned from %s.\nYou can read it, but not post to it.\n",
               group->id.text);
    add_reason(&notice->body, reason);
}

static void describe_removal(struct notice *notice, const struct article *article)
{
    buf_printf(&notice->key, "removed %.*s", SPAN_ARG(article->group));
    buf_printf(&notice->subject, "Group removed: %.*s", SPAN_ARG(article->group));
    buf_printf(&notice->body,
               "The owner has removed %.*s, with its posts.\n"
               "Your own and those that you have archived are still held.\n",
               SPAN_ARG(article->group));
    add_reason(&notice->body, article->body);
}

static void describe(struct notice *notice, struct spool *spool, const struct viewer *viewer,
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
            describe_approval(notice, article, user);
    } else if (group->removed && !own) {
        describe_removal(notice, article);
    } else {
        if (!group->removed)
            withdraw(spool, "removed", group);
        if (user)
            describe_ban(notice, spool, group, groups_manifest(spool, group), user);
    }
}

size_t occasions_tell(struct spool *spool, const struct viewer *viewer,
                      const struct article *article)
{
    struct notice notice = {0};
    describe(&notice, spool, viewer, article);
    size_t added = notice.body.len;
    if (added)
        notices_add(spool, &notice);
    notices_release(&notice);
    return added;
}
