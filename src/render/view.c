#include "render/view.h"

#include "private/closed.h"
#include "private/mailbox.h"
#include "render/access.h"
#include "render/hiding.h"
#include "rules/edits.h"

void view_release(struct view *view)
{
    articles_release(&view->held);
    view->loaded = false;
}

struct msgid view_thread(const struct view *view)
{
    struct span rest = view->row.references, first;
    struct msgid root = view->row.id;
    struct entry entry;
    if (span_next_word(&rest, &first))
        root = msgid_of(first);
    else if (!view->row.edited)
        return root;
    if (view->group &&
        lineage_resolve(view->spool, view->group->index, &root, &entry) == STANDING_HELD)
        return edits_first(view->spool, &entry);
    return root;
}

/* Every view that a newsreader is given has passed here. */
static bool is_shown(const struct view *view)
{
    return view->row.number && view->row.kind != KIND_ENCRYPTED &&
           !(view->group && view->group->removed) && !hiding_hides(view, NULL, NULL);
}

static bool is_in_offered_group(const struct view *view)
{
    return viewer_keeps(view->viewer, view->newsgroup) &&
           access_is_listed(view->spool, view->group);
}

/* Every article that is read from the spool for a view passes here. */
static bool take_loaded(struct view *view, bool loaded)
{
    view->loaded = loaded;
    view->is_encrypted = loaded && view->held.entry.kind == KIND_ENCRYPTED;
    if (view->is_encrypted && view->viewer->reading_key)
        closed_open_held(view->spool, view->viewer->reading_key, &view->held);
    return view->loaded;
}

static bool load(struct view *view, const struct msgid *id)
{
    return take_loaded(view, articles_load(view->spool, id, &view->held));
}

static void describe_loaded(struct view *view, uint32_t number)
{
    view->row = overview_of(&view->held.article);
    view->row.number = number;
    view->author = key_fingerprint(&view->row.author);
}

bool view_of_row(struct view *view, const struct viewer *viewer, struct spool *spool,
                 struct group *group, const struct overview *row)
{
    /* Field by field: zeroing the whole of held would show in the time of a long overview. */
    view->viewer = viewer;
    view->spool = spool;
    view->group = group;
    view->newsgroup = group->id.text;
    view->row = *row;
    view->author = key_fingerprint(&row->author);
    view->is_notice = view->is_mail = view->is_submission = view->loaded = view->is_encrypted =
        false;
    view->held.raw = (struct buf){0};
    view->reached_in = (struct view_place){0};
    /* The stored row of a closed group's post has nothing of what is inside. */
    if (row->kind == KIND_ENCRYPTED && viewer->reading_key && view_load(view)) {
        describe_loaded(view, row->number);
        view->row.arrived = row->arrived;
    }
    return is_shown(view);
}

bool view_load(struct view *view)
{
    if (!view->loaded && !load(view, &view->row.id))
        overview_require_held(view->spool, &view->row);
    return view->loaded;
}

static bool place_loaded(struct view *view, uint32_t number)
{
    view->group = groups_find(view->spool, view->held.article.group);
    if (!view->group)
        return false;
    view->newsgroup = view->group->id.text;
    describe_loaded(view, number);
    return true;
}

bool view_find(struct view *view, const struct viewer *viewer, struct spool *spool,
               const struct group *group, const struct msgid *id, enum view_scope scope)
{
    struct entry entry;
    *view = (struct view){.viewer = viewer, .spool = spool};
    if (lineage_resolve(spool, group ? group->index : 0, id, &entry) != STANDING_HELD ||
        (group && entry.group != group->index) || !load(view, &entry.id))
        return false;
    return place_loaded(view, entry.number) &&
           (scope == VIEW_HELD || (is_shown(view) && is_in_offered_group(view)));
}

bool view_next(struct view *view, const struct viewer *viewer, struct spool *spool,
               uint64_t *sequence, bool *shown)
{
    *view = (struct view){.viewer = viewer, .spool = spool};
    bool found = take_loaded(view, articles_load_next(spool, sequence, &view->held));
    uint32_t number = view->held.entry.number;
    *shown = found && number && place_loaded(view, number) && is_shown(view) &&
             is_in_offered_group(view);
    return found;
}

bool view_of_local(struct view *view, const struct viewer *viewer, struct spool *spool,
                   const char *newsgroup, uint32_t number, struct held *held)
{
    *view = (struct view){viewer, spool, .newsgroup = newsgroup, .loaded = true, .held = *held};
    *held = (struct held){0};
    describe_loaded(view, number);
    return is_shown(view);
}

bool view_of_mail(struct view *view, const struct viewer *viewer, struct spool *spool,
                  const struct msgid *id, uint32_t number)
{
    struct held held;
    *view = (struct view){0};
    if (!mailbox_load(spool, viewer->reading_key, id, &held))
        return false;
    bool shown = view_of_local(view, viewer, spool, MAILBOX_GROUP, number, &held);
    view->is_mail = true;
    view->is_notice = !view->held.article.group.data;
    return shown || !number;
}

struct group_id view_reply_inbox(const struct view *view)
{
    const struct article *message = &view->held.article;
    bool ours = message->author_key.data && viewer_is(view->viewer, &message->author);
    struct span named = ours ? message->group : article_header(message, "Reply-Inbox");
    struct group_id inbox = {""};
    if (group_id_valid(named))
        memcpy(inbox.text, named.data, named.len);
    else if (message->author_key.data)
        inbox = group_id_make("inbox", &message->author);
    return inbox;
}

void view_of_notice(struct view *view, const struct viewer *viewer, struct spool *spool,
                    const char *newsgroup, uint32_t number, const struct article *notice)
{
    *view = (struct view){viewer, spool, .newsgroup = newsgroup, .is_notice = true, .loaded = true};
    buf_add(&view->held.raw, notice->subject);
    buf_add(&view->held.raw, notice->body);
    struct span both = buf_span(&view->held.raw);
    view->held.article = (struct article){.id = notice->id,
                                          .date = notice->date,
                                          .subject = span_head(both, notice->subject.len),
                                          .body = span_skip(both, notice->subject.len)};
    describe_loaded(view, number);
}
