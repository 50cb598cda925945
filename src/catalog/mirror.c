#include "catalog/mirror.h"

#include "base/caller.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/lock.h"
#include "catalog/maildir.h"
#include "nntp/wildmat.h"
#include "private/mailbox.h"
#include "render/access.h"
#include "render/attachments.h"
#include "render/local.h"
#include "render/render.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>

/* The disk may be slow, so files are written between sessions, which gather this much. */
enum { SESSION_TICKS = 200, SESSION_OCTETS = 8 << 20 };

/* What a group's Maildir should hold. */
struct mirror_contents {
    struct group_id group;
    struct msgid_list ids;
};

struct mirror_message {
    struct msgid id;
    int64_t date;
    struct versions earlier;
    struct buf text;
};

struct mirror_pass {
    struct mirror *mirror;
    const char *root;
    struct local_reader reader;
    struct map dealt_with; /* the names of groups */

    /* From one session */
    struct group *group; /* that is being listed */
    struct mirror_contents *listed;
    size_t listed_count;
    struct mirror_message *messages;
    size_t message_count;
};

static bool is_chosen(const struct mirror_pass *run, const char *group)
{
    return wildmat_match(run->mirror->wildmat, span_of(group));
}

static bool enter(struct mirror_pass *run, struct error *error)
{
    run->reader.spool = spool_open_to_read(run->reader.viewer->state_dir, error);
    return run->reader.spool != NULL;
}

/* Renders the articles from *next on, as many as suit one session.  The body of the last is left to
 * the caller if it has files, which are not to be read under the lock. */
static void render_some(struct mirror_pass *run, struct renderer *renderer,
                        const struct msgid_list *ids, size_t *next)
{
    int64_t deadline = clock_ticks() + SESSION_TICKS;
    const struct rendering *rendering = &renderer->rendering;
    size_t octets = 0;
    do {
        struct view view = {0};
        const struct msgid *id = &ids->items[(*next)++];
        if (local_find_view(&run->reader, id, VIEW_SHOWN, &view) && msgid_equal(&view.row.id, id)) {
            render_view(renderer, &view, true);
            struct mirror_message message = {
                *id, view.row.date, article_versions(&view.held.article), {0}};
            buf_printf(&message.text, "%s\r\n", buf_text(&rendering->head));
            if (!rendering->file_count)
                attachments_add_body(&message.text, rendering);
            octets += sizeof message + message.text.len;
            run->messages = mem_grow(run->messages, run->message_count, sizeof message);
            run->messages[run->message_count++] = message;
        }
        view_release(&view);
        groups_trim(run->reader.spool);
    } while (*next < ids->count && !rendering->file_count && octets < SESSION_OCTETS &&
             clock_ticks() < deadline);
}

static bool write_some(struct mirror_pass *run, struct maildir *maildir,
                       const struct msgid_list *ids, size_t *next, struct error *error)
{
    if (!enter(run, error))
        return false;
    struct renderer renderer = {.style = &(struct style){.with_files = true}};
    render_some(run, &renderer, ids, next);
    bool written = spool_close(run->reader.spool, error);
    if (written && renderer.rendering.file_count)
        attachments_add_body(&run->messages[run->message_count - 1].text, &renderer.rendering);
    for (size_t i = 0; i < run->message_count; i++) {
        struct mirror_message *message = &run->messages[i];
        written = written && maildir_stage(maildir, &message->id, message->date, &message->earlier,
                                           buf_span(&message->text), error);
        buf_free(&message->text);
    }
    run->mirror->added += run->message_count;
    free(run->messages);
    run->messages = NULL;
    run->message_count = 0;
    render_free(&renderer);
    return written && maildir_deliver(maildir, error);
}

static bool update(struct mirror_pass *run, const struct mirror_contents *contents,
                   struct error *error)
{
    struct maildir maildir = {0};
    struct msgid_list missing = {0};
    bool sound = maildir_open(&maildir, run->reader.viewer->state_dir, run->root,
                              contents->group.text, error);
    for (size_t i = 0; sound && i < contents->ids.count; i++)
        if (maildir_want(&maildir, &contents->ids.items[i]))
            msgid_list_add(&missing, contents->ids.items[i]);
    for (size_t next = 0; sound && next < missing.count;) {
        sound = write_some(run, &maildir, &missing, &next, error);
        log_progress(run->mirror->log, contents->group.text, (double)next, (double)missing.count,
                     -1);
    }
    sound = sound && maildir_finish(&maildir, &run->mirror->removed, error);
    free(missing.items);
    maildir_free(&maildir);
    return sound;
}

static struct mirror_contents *start_contents(struct mirror_pass *run, const char *group)
{
    run->listed = mem_grow(run->listed, run->listed_count, sizeof *run->listed);
    struct mirror_contents *contents = &run->listed[run->listed_count++];
    *contents = (struct mirror_contents){0};
    snprintf(contents->group.text, sizeof contents->group.text, "%s", group);
    return contents;
}

static bool list_row(void *context, const struct overview *row)
{
    struct mirror_pass *run = context;
    struct view view;
    if (view_of_row(&view, run->reader.viewer, run->reader.spool, run->group, row))
        msgid_list_add(&run->listed[run->listed_count - 1].ids, row->id);
    view_release(&view);
    return true;
}

static void list_group(struct mirror_pass *run, struct group *group)
{
    struct spool *spool = run->reader.spool;
    if (!is_chosen(run, group->id.text) || !viewer_keeps(run->reader.viewer, group->id.text) ||
        !access_is_listed(spool, group))
        return;
    map_add(&run->dealt_with, span_of(group->id.text));
    if (groups_manifest(spool, group)->type == GROUP_CLOSED && !run->reader.viewer->reading_key)
        return;
    start_contents(run, group->id.text);
    run->group = group;
    overview_walk(spool, group, 0, list_row, run);
}

static void list_mail(struct mirror_pass *run)
{
    const struct local_group *mail = local_named(SPAN(MAILBOX_GROUP));
    struct mirror_contents *contents = start_contents(run, MAILBOX_GROUP);
    for (struct local_ref ref = {0}; mail->seek(&run->reader, ref.number + 1, false, &ref);) {
        struct view view = {0};
        if (mail->view(&run->reader, &ref, &view))
            msgid_list_add(&contents->ids, ref.id);
        view_release(&view);
    }
}

/* Lists the groups after *last, as many as suit one session.  False after the last of all. */
static bool list_some(struct mirror_pass *run, struct group_id *last)
{
    int64_t deadline = clock_ticks() + SESSION_TICKS;
    for (struct group *group; (group = access_next(run->reader.spool, last->text));) {
        list_group(run, group);
        *last = group->id;
        groups_trim(run->reader.spool);
        if (clock_ticks() >= deadline)
            return true;
    }
    if (run->reader.viewer->reading_key && is_chosen(run, MAILBOX_GROUP))
        list_mail(run);
    return false;
}

static bool update_offered(struct mirror_pass *run, struct error *error)
{
    struct group_id last = {""};
    bool sound = true;
    for (bool more = true; more && sound && (sound = enter(run, error));) {
        more = list_some(run, &last);
        sound = spool_close(run->reader.spool, error);
        for (size_t i = 0; i < run->listed_count; i++) {
            sound = sound && update(run, &run->listed[i], error);
            free(run->listed[i].ids.items);
        }
        free(run->listed);
        run->listed = NULL;
        run->listed_count = 0;
    }
    return sound;
}

/* Takes our files out of the Maildirs of groups that readers are no longer offered. */
static bool empty_others(struct mirror_pass *run, DIR *root, struct error *error)
{
    for (const struct dirent *entry; (errno = 0, entry = readdir(root));) {
        struct span name = span_of(entry->d_name);
        struct mirror_contents nothing = {0};
        if (!group_id_valid(name) || !is_chosen(run, entry->d_name) ||
            map_get(&run->dealt_with, name) ||
            !maildir_is_ours(run->reader.viewer->state_dir, run->root, entry->d_name))
            continue;
        memcpy(nothing.group.text, name.data, name.len);
        if (!update(run, &nothing, error))
            return false;
    }
    return !errno || error_system(error, EX_IOERR, "cannot list %s", run->root);
}

bool mirror_run(struct mirror *mirror, const char *folder, struct error *error)
{
    bool before = caller_act(true), made = file_make_folder(folder, error);
    char *path = made ? realpath(folder, NULL) : NULL;
    DIR *root = path ? opendir(path) : NULL;
    caller_act(before);
    if (!made)
        return false;
    struct mirror_pass run = {mirror, path, .reader.viewer = mirror->viewer};
    bool done = false;
    if (!root)
        error_system(error, EX_IOERR, "cannot use %s", folder);
    else if (!lock_until(dirfd(root), LOCK_EXCLUSIVE, 0))
        error_set(error, EX_TEMPFAIL, "another run is writing to %s", folder);
    else
        done = update_offered(&run, error) && empty_others(&run, root, error);
    done = local_end(&run.reader, error) && done;
    log_progress_end(mirror->log);
    if (root)
        closedir(root);
    map_free(&run.dealt_with, NULL);
    free(path);
    return done;
}
