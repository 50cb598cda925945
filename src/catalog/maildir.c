#include "catalog/maildir.h"

#include "base/caller.h"
#include "base/encoding.h"
#include "base/file.h"
#include "crypto/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The record and the plan are this line, and then the octets of each Message-ID. */
#define RECORD_HEAD "unseen-maildir 1\n"
#define PLAN_ENDING ".plan"
#define FLAGS_MARK ":2,"
#define LOOK_MARK ",L="

enum { ID_LETTERS = BASE32_LENGTH(MSGID_SIZE), GROUP_TAG_OCTETS = 5 };

static struct maildir_item *item_for(struct maildir *maildir, const struct msgid *id)
{
    void **place = map_slot(&maildir->by_id, msgid_span(id));
    if (!*place) {
        struct maildir_item *item = *place = mem_alloc(1, sizeof *item);
        item->id = *id;
        maildir->items = mem_grow(maildir->items, maildir->count, sizeof(struct maildir_item *));
        maildir->items[maildir->count++] = item;
    }
    return *place;
}

void maildir_free(struct maildir *maildir)
{
    for (size_t i = 0; i < maildir->count; i++)
        free(maildir->items[i]->file);
    map_free(&maildir->by_id, free);
    free(maildir->items);
    free(maildir->path);
    free(maildir->record_path);
    free(maildir->plan_path);
}

static bool read_ids(const char *path, struct msgid_list *ids, struct error *error)
{
    struct buf contents = {0};
    enum file_status status = file_read(path, SIZE_MAX / 2, &contents, error);
    struct span rest = buf_span(&contents);
    bool sound =
        status == FILE_MISSING ||
        (status == FILE_READ &&
         ((span_eat(&rest, RECORD_HEAD) && rest.len % MSGID_SIZE == 0) ||
          error_set(error, EX_IOERR, "cannot read %s: it is damaged or newer; remove it", path)));
    for (struct msgid id; sound && rest.len; rest = span_skip(rest, MSGID_SIZE)) {
        memcpy(id.octets, rest.data, MSGID_SIZE);
        msgid_list_add(ids, id);
    }
    buf_free(&contents);
    return sound;
}

static bool write_ids(const char *path, const struct msgid_list *ids, struct error *error)
{
    struct buf contents = {0};
    buf_add_text(&contents, RECORD_HEAD);
    for (size_t i = 0; i < ids->count; i++)
        buf_add(&contents, msgid_span(&ids->items[i]));
    char *folder = span_dup(span_make(path, (size_t)(strrchr(path, '/') - path)));
    bool written =
        file_make_folder(folder, error) && file_replace(path, buf_span(&contents), error);
    free(folder);
    buf_free(&contents);
    return written;
}

static bool read_record(struct maildir *maildir, struct error *error)
{
    struct msgid_list ids = {0};
    bool sound = read_ids(maildir->record_path, &ids, error);
    for (size_t i = 0; i < ids.count; i++)
        item_for(maildir, &ids.items[i])->recorded = true;
    free(ids.items);
    return sound;
}

/* A plan is left by a run that was cut short.  Those of its files that exist were written by it. */
static bool read_plan(struct maildir *maildir, struct error *error)
{
    struct msgid_list ids = {0};
    bool sound = read_ids(maildir->plan_path, &ids, error);
    for (size_t i = 0; i < ids.count; i++) {
        struct maildir_item *item = map_get(&maildir->by_id, msgid_span(&ids.items[i]));
        if (item && !item->recorded)
            item->recorded = item->planned = true;
    }
    maildir->changed = ids.count > 0;
    free(ids.items);
    return sound;
}

/* Some mail tools add fields after a comma. */
static bool parse_name(const struct maildir *maildir, struct span name, struct msgid *id)
{
    struct span date;
    span_next_field(&name, '.', &date);
    struct span letters = span_head(name, ID_LETTERS), rest = span_skip(name, ID_LETTERS);
    return span_eat(&rest, maildir->suffix) &&
           (!rest.len || *rest.data == ':' || *rest.data == ',') &&
           encoding_from_base32(letters, id->octets, MSGID_SIZE);
}

/* What a killed run left in tmp/ is removed. */
static bool list_part(struct maildir *maildir, const char *part, struct error *error)
{
    struct path path = path_make("%s/%s", maildir->path, part);
    DIR *folder = file_make_folder(path.text, error) ? opendir(path.text) : NULL;
    struct msgid id;
    for (const struct dirent *entry; folder && (errno = 0, entry = readdir(folder));) {
        if (!parse_name(maildir, span_of(entry->d_name), &id))
            continue;
        if (strcmp(part, "tmp") == 0) {
            unlinkat(dirfd(folder), entry->d_name, 0);
            continue;
        }
        struct maildir_item *item = item_for(maildir, &id);
        free(item->file);
        item->file = mem_printf("%s/%s", part, entry->d_name);
    }
    bool listed = (folder && !errno) || error_system(error, EX_IOERR, "cannot use %s", path.text);
    if (folder)
        closedir(folder);
    return listed;
}

static struct path record_path(const char *state_dir, const char *root, const char *group)
{
    char letters[ID_LETTERS + 1], *folder = mem_printf("%s/%s", root, group);
    struct hash hash = hash_of(span_of(folder));
    encoding_to_base32(hash.octets, MSGID_SIZE, letters);
    free(folder);
    return path_make("%s/maildirs/%s", state_dir, letters);
}

bool maildir_is_ours(const char *state_dir, const char *root, const char *group)
{
    struct path path = record_path(state_dir, root, group);
    char *plan = mem_printf("%s" PLAN_ENDING, path.text);
    bool exists = faccessat(AT_FDCWD, path.text, F_OK, AT_EACCESS) == 0 ||
                  faccessat(AT_FDCWD, plan, F_OK, AT_EACCESS) == 0;
    free(plan);
    return exists;
}

static bool is_gone(const struct maildir *maildir)
{
    struct stat status;
    bool before = caller_act(true), gone = stat(maildir->path, &status) != 0 && errno == ENOENT;
    caller_act(before);
    return gone;
}

bool maildir_open(struct maildir *maildir, const char *state_dir, const char *root,
                  const char *group, struct error *error)
{
    char letters[ID_LETTERS + 1];
    maildir->path = mem_printf("%s/%s", root, group);
    maildir->record_path = span_dup(span_of(record_path(state_dir, root, group).text));
    maildir->plan_path = mem_printf("%s" PLAN_ENDING, maildir->record_path);
    encoding_to_base32(hash_of(span_of(group)).octets, GROUP_TAG_OCTETS, letters);
    snprintf(maildir->suffix, sizeof maildir->suffix, "_%.8s.unseen", letters);

    /* A folder that the user has removed is filled anew. */
    if (!(is_gone(maildir) ? file_remove(maildir->record_path, error)
                           : read_record(maildir, error)))
        return false;

    /* A reader moves files from new/ to cur/, so in this order none is missed. */
    bool before = caller_act(true);
    bool opened = list_part(maildir, "tmp", error) && list_part(maildir, "new", error) &&
                  list_part(maildir, "cur", error);
    caller_act(before);
    maildir->staged = maildir->count;
    return opened && read_plan(maildir, error);
}

struct look_text {
    char text[sizeof LOOK_MARK + 10];
};

static struct look_text look_text(uint32_t look)
{
    struct look_text field = {""};
    if (look)
        snprintf(field.text, sizeof field.text, LOOK_MARK "%" PRIu32, look);
    return field;
}

/* The part of a file's name that gives its look.  Without one it is empty, where one would be. */
static struct span look_in(const struct maildir *maildir, const char *file)
{
    const char *start = strstr(file, maildir->suffix) + strlen(maildir->suffix);
    struct span rest = span_of(start);
    return span_make(start, span_eat(&rest, LOOK_MARK)
                                ? strlen(LOOK_MARK) + strspn(rest.data, "0123456789")
                                : 0);
}

bool maildir_has_file(const struct maildir *maildir, const struct msgid *id)
{
    const struct maildir_item *item = map_get(&maildir->by_id, msgid_span(id));
    return item && item->wanted && item->file;
}

bool maildir_want(struct maildir *maildir, const struct msgid *id, uint32_t look)
{
    struct maildir_item *item = map_get(&maildir->by_id, msgid_span(id));
    if (!item)
        return true;
    maildir->changed = maildir->changed || !item->recorded;
    item->wanted = true;
    return item->file && !span_is(look_in(maildir, item->file), look_text(look).text);
}

bool maildir_plan(struct maildir *maildir, const struct msgid_list *missing, struct error *error)
{
    if (!missing->count)
        return true;
    struct msgid_list ids = {0};
    for (size_t i = 0; i < maildir->count; i++)
        if (maildir->items[i]->planned)
            msgid_list_add(&ids, maildir->items[i]->id);
    for (size_t i = 0; i < missing->count; i++)
        msgid_list_add(&ids, missing->items[i]);
    bool written = write_ids(maildir->plan_path, &ids, error);
    free(ids.items);
    maildir->changed = true;
    return written;
}

const char *maildir_flags(const struct maildir_item *item)
{
    const char *mark = item->file ? strstr(item->file, FLAGS_MARK) : NULL;
    return mark ? mark + strlen(FLAGS_MARK) : "";
}

static void add_inherited_flags(struct buf *flags, const struct maildir *maildir,
                                const struct versions *earlier)
{
    for (size_t i = 0; i < earlier->count && !flags->len; i++) {
        const struct maildir_item *item = map_get(&maildir->by_id, msgid_span(&earlier->ids[i]));
        for (const char *flag = item && !item->wanted ? maildir_flags(item) : ""; *flag; flag++)
            if (*flag != 'S')
                buf_add_char(flags, *flag);
    }
}

/* Where an item lies while it is staged. */
static struct path staged_path(const struct maildir *maildir, const struct maildir_item *item)
{
    return path_make("%s/tmp%s", maildir->path, strchr(item->file, '/'));
}

static bool write_lines(const char *path, struct span message, struct error *error)
{
    struct buf text = {0};
    for (struct span line; span_next_line(&message, &line); buf_add_char(&text, '\n'))
        buf_add(&text, line);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = fd >= 0 && file_write_fd(fd, buf_span(&text));
    if (fd >= 0 && close(fd) != 0)
        written = false;
    if (!written)
        error_system(error, EX_IOERR, "cannot write %s", path);
    if (!written && fd >= 0)
        unlink(path);
    buf_free(&text);
    return written;
}

bool maildir_stage(struct maildir *maildir, const struct msgid *id, uint32_t look, int64_t date,
                   const struct versions *earlier, struct span message, struct error *error)
{
    char letters[ID_LETTERS + 1];
    struct buf flags = {0};
    add_inherited_flags(&flags, maildir, earlier);
    encoding_to_base32(id->octets, MSGID_SIZE, letters);
    struct maildir_item *item = item_for(maildir, id);
    free(item->file);
    item->file = mem_printf("%s/%" PRId64 ".%s%s%s%s%s", flags.len ? "cur" : "new",
                            date < 0 ? 0 : date, letters, maildir->suffix, look_text(look).text,
                            flags.len ? FLAGS_MARK : "", buf_text(&flags));
    struct path path = staged_path(maildir, item);
    bool before = caller_act(true), written = write_lines(path.text, message, error);
    caller_act(before);
    buf_free(&flags);
    return written;
}

/* One sync for many files: one for each would take hours on a first run. */
static bool sync_folder(const struct maildir *maildir, struct error *error)
{
    bool before = caller_act(true);
    int fd = open(maildir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    caller_act(before);
    bool synced = (fd >= 0 && syncfs(fd) == 0) ||
                  error_system(error, EX_IOERR, "cannot sync %s", maildir->path);
    if (fd >= 0)
        close(fd);
    return synced;
}

/* The text is replaced before the name, so a crash in between only has it written again. */
bool maildir_rewrite(struct maildir *maildir, const struct msgid *id, uint32_t look,
                     struct span message, struct error *error)
{
    struct maildir_item *item = item_for(maildir, id);
    struct span old_look = look_in(maildir, item->file);
    char *renamed = mem_printf("%.*s%s%s", (int)(old_look.data - item->file), item->file,
                               look_text(look).text, old_look.data + old_look.len);
    struct path staged = staged_path(maildir, item),
                path = path_make("%s/%s", maildir->path, item->file),
                new_path = path_make("%s/%s", maildir->path, renamed);
    bool before = caller_act(true);
    bool written = write_lines(staged.text, message, error) && sync_folder(maildir, error);
    /* If a reader has just moved the file, the next run finds it. */
    if (written && faccessat(AT_FDCWD, path.text, F_OK, AT_EACCESS) != 0)
        unlink(staged.text);
    else if (written)
        written = (rename(staged.text, path.text) == 0 && rename(path.text, new_path.text) == 0) ||
                  error_system(error, EX_IOERR, "cannot replace %s", path.text);
    caller_act(before);
    free(item->file);
    item->file = renamed;
    return written;
}

bool maildir_deliver(struct maildir *maildir, struct error *error)
{
    bool delivered = maildir->staged == maildir->count || sync_folder(maildir, error);
    bool before = caller_act(true);
    for (; delivered && maildir->staged < maildir->count; maildir->staged++) {
        struct maildir_item *item = maildir->items[maildir->staged];
        struct path from = staged_path(maildir, item),
                    to = path_make("%s/%s", maildir->path, item->file);
        delivered = rename(from.text, to.text) == 0 ||
                    error_system(error, EX_IOERR, "cannot move %s", from.text);
        item->wanted = maildir->changed = true;
    }
    caller_act(before);
    return delivered;
}

/* A file that a reader has just renamed stays in the record, for the next run to remove. */
static bool remove_file(struct maildir *maildir, struct maildir_item *item, uint64_t *removed,
                        struct error *error)
{
    struct path path = path_make("%s/%s", maildir->path, item->file);
    bool before = caller_act(true);
    item->wanted = unlink(path.text) != 0;
    caller_act(before);
    bool sound = !item->wanted || errno == ENOENT ||
                 error_system(error, EX_IOERR, "cannot remove %s", path.text);
    *removed += !item->wanted;
    return sound;
}

static bool save_record(const struct maildir *maildir, struct error *error)
{
    struct msgid_list ids = {0};
    for (size_t i = 0; i < maildir->count; i++)
        if (maildir->items[i]->wanted)
            msgid_list_add(&ids, maildir->items[i]->id);
    bool saved = sync_folder(maildir, error) && write_ids(maildir->record_path, &ids, error) &&
                 file_remove(maildir->plan_path, error);
    free(ids.items);
    return saved;
}

bool maildir_finish(struct maildir *maildir, uint64_t *removed, struct error *error)
{
    for (size_t i = 0; i < maildir->count; i++) {
        struct maildir_item *item = maildir->items[i];
        if (item->wanted || !item->recorded)
            continue;
        maildir->changed = true;
        if (item->file && !remove_file(maildir, item, removed, error))
            return false;
    }
    return !maildir->changed || save_record(maildir, error);
}
