#include "draft/redirect.h"

#include "article/marks.h"
#include "base/commands.h"
#include "draft/managing.h"
#include "timeline/timeline.h"

#include <stdio.h>

static void move_to(struct composition *c, struct group *group)
{
    snprintf(c->name, sizeof c->name, "%s", group->id.text);
    c->group = group;
    c->manifest = groups_manifest(c->spool, group);
}

/* The public post that is the last in a header.  Call view_release either way. */
static bool find_named(const struct composition *c, struct span header, struct view *view)
{
    static const struct viewer stranger = {0};
    struct msgid_list ids = {0};
    compose_add_ids(&ids, header);
    *view = (struct view){0};
    bool found = ids.count &&
                 view_find(view, &stranger, c->spool, NULL, &ids.items[ids.count - 1], VIEW_HELD) &&
                 article_kind_is_readable(view->row.kind) && !view->group->removed;
    free(ids.items);
    return found;
}

static bool move_to_own_feed(struct composition *c, struct error *error)
{
    struct group_id id = group_id_make("feed", c->author);
    struct group *feed = groups_find(c->spool, span_of(id.text));
    if (groups_manifest(c->spool, feed)) {
        move_to(c, feed);
        compose_remark(c, "it goes to your feed");
        return true;
    }
    struct buf coming = {0};
    if (managing_foresee(c->spool, c->config, span_of(id.text), &coming, error))
        error_set(error, EX_DATAERR,
                  coming.len
                      ? "a new post here goes to your feed, which is still in the outbox; post "
                        "again after %s"
                      : "a new post here goes to your feed, and you have none; run: %s feed new",
                  coming.len ? commands_push() : commands_ctl());
    buf_free(&coming);
    return false;
}

static bool leave_timeline(struct composition *c, struct error *error)
{
    const struct decoded *post = c->post;
    struct span named = buf_span(post->control.len      ? &post->control
                                 : post->supersedes.len ? &post->supersedes
                                                        : &post->references);
    if (!named.len)
        return move_to_own_feed(c, error);
    struct view parent;
    bool found = find_named(c, named, &parent);
    if (found)
        move_to(c, parent.group);
    view_release(&parent);
    return found || error_set(error, EX_DATAERR,
                              "it refers to no public post that is held, so its group is not "
                              "known; name the group in Newsgroups");
}

/* The reader has made the subject from the share's, which is ours. */
static void answer_instead(struct composition *c, const struct view *target)
{
    struct decoded *post = c->post;
    move_to(c, target->group);
    buf_truncate(&post->references, 0);
    buf_add(&post->references, target->held.article.message_id);
    if (strstr(buf_text(&post->subject), MARK_SHARED))
        buf_free(&post->subject);
    compose_remark(c, "it answers the shared post, in that post's group");
}

static void pass_over_share(struct composition *c)
{
    struct view share, target = {0};
    if (find_named(c, buf_span(&c->post->references), &share) && share.row.kind == KIND_SHARE &&
        share.group == c->group && find_named(c, share.held.article.share_of, &target) &&
        span_is(share.held.article.share_group, target.newsgroup))
        answer_instead(c, &target);
    view_release(&share);
    view_release(&target);
}

bool redirect_post(struct composition *c, struct error *error)
{
    if (strcmp(c->name, TIMELINE_GROUP) == 0 && !leave_timeline(c, error))
        return false;
    if (c->group && !c->post->control.len && !c->post->supersedes.len)
        pass_over_share(c);
    return true;
}
