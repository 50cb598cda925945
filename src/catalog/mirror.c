#include "catalog/mirror.h"

#include "base/caller.h"
#include "base/file.h"
#include "base/lock.h"
#include "catalog/maildir.h"
#include "nntp/wildmat.h"
#include "private/mailbox.h"
#include "render/attachments.h"
#include "render/hiding.h"
#include "render/local.h"
#include "spool/mail.h"
#include "spool/relations.h"

#include <dirent.h>
#include <errno.h>

/* The disk may be slow, so files are written between sessions, which gather at most this much. */
enum { SESSION_OCTETS = 8 << 20 };
enum { FILES_PER_SESSION = 4096 };

struct mirror_message {
    struct msgid id;
    uint32_t look;
    int64_t date;
    struct versions earlier;
    struct buf text;
};

/* What one group's Maildir should hold. */
struct mirror_contents {
    struct msgid_list ids;
    uint32_t *looks; /* of each (catalog/maildir.h): for a post, the warnings that cover it */
    size_t about;    /* the place of "About this group", plus one; or 0 */
};

/* Bringing one group's Maildir up to date. */
struct mirror_update {
    struct mirror *mirror;
    const char *group;
    struct maildir maildir;
    struct mirror_contents missing;
    size_t visited;                  /* of those */
    struct mirror_message *messages; /* from one session */
    size_t count, octets;
};

static void add_article(struct mirror_contents *contents, struct msgid id, uint32_t look)
{
    contents->looks = mem_grow(contents->looks, contents->ids.count, sizeof look);
    contents->looks[contents->ids.count] = look;
    msgid_list_add(&contents->ids, id);
}

static bool gather(void *context, const struct item *item)
{
    struct mirror_update *update = context;
    struct mirror_message message = {
        item->id, update->missing.looks[item->index], item->date, item->earlier, {0}};
    update->visited++;
    /* An edit that has come meanwhile is left to the next run. */
    if (!msgid_equal(&item->id, &update->missing.ids.items[item->index]))
        return false;
    buf_printf(&message.text, "%s\r\n", buf_text(&item->rendering->head));
    attachments_add_body(&message.text, item->rendering);
    update->octets += sizeof message + message.text.len;
    update->messages = mem_grow(update->messages, update->count, sizeof message);
    update->messages[update->count++] = message;
    return update->octets >= SESSION_OCTETS;
}

static void forget_gathered(struct mirror_update *update)
{
    for (size_t i = 0; i < update->count; i++)
        buf_free(&update->messages[i].text);
    free(update->messages);
    update->messages = NULL;
    update->count = update->octets = 0;
}

static bool write_gathered(void *context, struct error *error)
{
    struct mirror_update *update = context;
    bool written = true;
    if (!update->count)
        return true;
    for (size_t i = 0; written && i < update->count; i++) {
        struct mirror_message *message = &update->messages[i];
        bool is_new = !maildir_has_file(&update->maildir, &message->id);
        update->mirror->added += is_new;
        written = is_new
                      ? maildir_stage(&update->maildir, &message->id, message->look, message->date,
                                      &message->earlier, buf_span(&message->text), error)
                      : maildir_rewrite(&update->maildir, &message->id, message->look,
                                        buf_span(&message->text), error);
    }
    forget_gathered(update);
    log_progress(update->mirror->catalog->log, update->group, (double)update->visited,
                 (double)update->missing.ids.count, -1);
    return written && maildir_deliver(&update->maildir, error);
}

static bool write_missing(struct mirror_update *update, struct error *error)
{
    struct query query = {.ids = update->missing.ids,
                          .depth = DEPTH_BODY,
                          .visit = gather,
                          .pass_on = write_gathered,
                          .context = update};
    return !query.ids.count ||
           (maildir_plan(&update->maildir, &update->missing.ids, error) &&
            catalog_walk(update->mirror->catalog, &query, error) != CATALOG_FAILED &&
            write_gathered(update, error));
}

/* Whether a held post is not shown only because its manifest or its key is missing. */
static bool is_out_of_reach(struct spool *spool, const struct msgid *id)
{
    struct held held;
    const struct group *group =
        articles_load(spool, id, &held) ? groups_find(spool, held.article.group) : NULL;
    articles_release(&held);
    return group && held.entry.kind != KIND_MANIFEST &&
           (!group->has_manifest ||
            (held.entry.kind == KIND_ENCRYPTED && !relations_count(spool, RELATION_OPENED, id, 1)));
}

/* A Maildir may hold the last copy, so a file goes only if the spool knows why its article went. */
static bool stays(struct spool *spool, const struct msgid *id, bool flagged)
{
    struct mail mail;
    struct entry entry;
    if (mail_find(spool, id, &mail))
        return mail.state != MAIL_DELETED;
    /* The spool has lost it, has been replaced, or has forgotten why it went. */
    if (!articles_find(spool, id, &entry))
        return true;
    if (entry.fate == FATE_CANCELLED || entry.fate == FATE_REPLACED)
        return false;
    return flagged || (entry.fate == FATE_HELD && is_out_of_reach(spool, id));
}

/* Marks as wanted the files that stay although readers are no longer shown their articles.  After a
 * run that could not write everything, so does each with a flag other than "seen": a later version
 * may yet have to take the flag over. */
static bool spare_files(struct maildir *maildir, bool is_incomplete, const char *state_dir,
                        struct error *error)
{
    struct spool *spool = NULL;
    for (size_t i = 0, asked = 0; i < maildir->count; i++) {
        struct maildir_item *item = maildir->items[i];
        if (!item->recorded || item->wanted)
            continue;
        if (!spool && !(spool = spool_open_to_read(state_dir, error)))
            return false;
        struct span flags = span_of(maildir_flags(item));
        item->wanted = (is_incomplete && !span_only(flags, "S")) ||
                       stays(spool, &item->id, span_has(flags, 'F'));
        if (++asked % FILES_PER_SESSION)
            continue;
        if (!spool_close(spool, error))
            return false;
        spool = NULL;
    }
    return !spool || spool_close(spool, error);
}

/* Makes root/group hold these articles.  Once a write has failed, as on a full disk, it only
 * removes: a cancelled post must go all the same.  The first failure is kept in the mirror. */
static void update_maildir(struct mirror *mirror, const char *root, const char *group,
                           const struct mirror_contents *contents)
{
    const struct msgid_list *ids = &contents->ids;
    struct mirror_update update = {mirror, .group = group};
    struct error error = {0};
    bool sound =
        maildir_open(&update.maildir, mirror->catalog->config->state_dir, root, group, &error);
    for (size_t i = 0; sound && i < ids->count; i++)
        if (maildir_want(&update.maildir, &ids->items[i], contents->looks[i]))
            add_article(&update.missing, ids->items[i], contents->looks[i]);
    if (sound && !mirror->failed)
        mirror->failed = !write_missing(&update, &mirror->failure);
    sound = sound && spare_files(&update.maildir, mirror->failed && update.missing.ids.count,
                                 mirror->catalog->config->state_dir, &error);
    if (!(sound && maildir_finish(&update.maildir, &mirror->removed, &error)) && !mirror->failed) {
        mirror->failed = true;
        mirror->failure = error;
    }
    forget_gathered(&update);
    free(update.missing.ids.items);
    free(update.missing.looks);
    maildir_free(&update.maildir);
}

/* The other local groups repeat articles, or are for answering from a newsreader. */
static bool gets_maildir(const struct mirror *mirror, const struct group_summary *group)
{
    struct span id = span_of(group->id.text);
    return (!group->is_private || mirror->catalog->reading_key) &&
           (!local_named(id) || span_is(id, MAILBOX_GROUP));
}

static bool note_id(void *lists, const struct item *item)
{
    struct mirror_contents *contents = (struct mirror_contents *)lists + item->index;
    add_article(contents, item->id, hiding_covers(item->view, NULL, NULL));
    if (item->view->row.kind == KIND_MANIFEST)
        contents->about = contents->ids.count;
    return false;
}

/* Adds the name of each group that is offered to *offered. */
static bool update_offered(struct mirror *mirror, const char *root, struct map *offered,
                           struct error *error)
{
    struct group_summaries groups;
    bool sound = catalog_list(mirror->catalog, mirror->wildmat, &groups, error);
    size_t kept = 0;
    for (size_t i = 0; i < groups.count; i++) {
        map_add(offered, span_of(groups.items[i].id.text));
        if (gets_maildir(mirror, &groups.items[i]))
            groups.items[kept++] = groups.items[i];
        else
            buf_free(&groups.items[i].title);
    }
    groups.count = kept;
    struct mirror_contents *lists = mem_alloc(groups.count + 1, sizeof *lists);
    struct query query = {
        .groups = &groups, .range = {0, UINT32_MAX}, .visit = note_id, .context = lists};
    sound = sound && catalog_walk(mirror->catalog, &query, error) != CATALOG_FAILED;
    for (size_t i = 0; i < groups.count; i++) {
        /* It says how much is hidden, so it is written again when that changes. */
        if (lists[i].about && groups.items[i].count > lists[i].ids.count)
            lists[i].looks[lists[i].about - 1] =
                groups.items[i].count - (uint32_t)lists[i].ids.count;
        if (sound)
            update_maildir(mirror, root, groups.items[i].id.text, &lists[i]);
        free(lists[i].ids.items);
        free(lists[i].looks);
    }
    free(lists);
    catalog_free(&groups);
    return sound;
}

/* Takes our files out of the Maildirs of groups that readers are no longer offered. */
static bool empty_others(struct mirror *mirror, const char *root, DIR *listing,
                         const struct map *offered, struct error *error)
{
    for (const struct dirent *entry; (errno = 0, entry = readdir(listing));) {
        struct span name = span_of(entry->d_name);
        if (group_id_valid(name) && wildmat_match(mirror->wildmat, name) &&
            !map_get(offered, name) &&
            maildir_is_ours(mirror->catalog->config->state_dir, root, entry->d_name))
            update_maildir(mirror, root, entry->d_name, &(struct mirror_contents){0});
    }
    return !errno || error_system(error, EX_IOERR, "cannot list %s", root);
}

bool mirror_run(struct mirror *mirror, const char *folder, struct error *error)
{
    bool before = caller_act(true), made = file_make_folder(folder, error);
    char *path = made ? realpath(folder, NULL) : NULL;
    DIR *root = path ? opendir(path) : NULL;
    caller_act(before);
    if (!made)
        return false;
    struct map offered = {0};
    bool done = false;
    if (!root)
        error_system(error, EX_IOERR, "cannot use %s", folder);
    else if (!lock_until(dirfd(root), LOCK_EXCLUSIVE, 0))
        error_set(error, EX_TEMPFAIL, "another run is writing to %s", folder);
    else
        done = update_offered(mirror, path, &offered, error) &&
               empty_others(mirror, path, root, &offered, error);
    if (mirror->failed)
        *error = mirror->failure;
    log_progress_end(mirror->catalog->log);
    if (root)
        closedir(root);
    map_free(&offered, NULL);
    free(path);
    return done && !mirror->failed;
}
