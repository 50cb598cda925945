#include "outbox/outbox.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/limits.h"
#include "base/lock.h"
#include "base/pack.h"
#include "crypto/hash.h"
#include "outbox/notices.h"
#include "outbox/record.h"
#include "outbox/restored.h"
#include "outbox/summary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUMMARY ".summary"

static const char *const places[] = {"new", "waiting", "refused"};

static struct path path_of(const char *state_dir, const char *name)
{
    return path_make("%s/outbox/%s", state_dir, name);
}

static struct path item_path(const char *state_dir, const struct outbox_item *item)
{
    return path_make("%s/outbox/%s/%" PRIu32 "-%" PRIu64, state_dir, places[item->place],
                     item->number, item->tag);
}

uint64_t outbox_tag(struct span text)
{
    struct hash hash = hash_of(text);
    struct span octets = span_make(hash.octets, HASH_SIZE);
    return unpack_number(&octets, sizeof(uint64_t));
}

static bool make_folders(const char *state_dir, struct error *error)
{
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(places); i++) {
        struct path path = path_of(state_dir, places[i]);
        made = file_make_folder(path.text, error);
    }
    return made;
}

/* Keeps numbers unique, and drafts from moving while they are listed.  Returns a descriptor to
 * close, or -1 with errno set. */
static int lock_folder(const char *state_dir, enum lock_mode mode, struct error *error)
{
    if (mode == LOCK_EXCLUSIVE && !make_folders(state_dir, error))
        return -1;
    return lock_path(path_of(state_dir, "").text, true, mode, LIMIT_LOCK_SECONDS, error);
}

static void raise_to(uint32_t *number, uint64_t least)
{
    if (*number < least && least < INT32_MAX)
        *number = (uint32_t)least;
}

static void list_file(struct outbox_list *list, enum outbox_place place, struct span name)
{
    struct span digits;
    uint64_t number, tag;
    span_next_field(&name, '-', &digits);
    if (!span_to_number(digits, INT32_MAX, &number) || !span_to_number(name, UINT64_MAX, &tag))
        return;
    const struct outbox_item item = {(uint32_t)number, place, tag};
    list->items = mem_grow(list->items, list->count, sizeof item);
    list->items[list->count++] = item;
    raise_to(&list->last_draft, number);
    if (place == OUTBOX_REFUSED)
        list->refused++;
    else
        list->waiting++;
}

static bool list_place(const char *state_dir, enum outbox_place place, struct outbox_list *list,
                       struct error *error)
{
    struct path path = path_of(state_dir, places[place]);
    DIR *folder = opendir(path.text);
    for (const struct dirent *file; folder && (errno = 0, file = readdir(folder));)
        list_file(list, place, span_of(file->d_name));
    bool listed =
        errno == 0 || errno == ENOENT || error_system(error, EX_IOERR, "cannot list %s", path.text);
    if (folder)
        closedir(folder);
    return listed;
}

static bool read_numbers(const char *state_dir, struct outbox_list *list, struct error *error)
{
    uint32_t floor;
    if (!restored_number_floor(state_dir, &floor, error))
        return false;
    raise_to(&list->last_draft, floor);
    struct path path = path_of(state_dir, "numbers");
    json_t *numbers;
    enum file_status status = record_read(path.text, &numbers, error);
    raise_to(&list->last_draft, (uint64_t)json_integer_value(json_object_get(numbers, "draft")));
    json_decref(numbers);
    return status == FILE_READ || status == FILE_MISSING;
}

static bool write_numbers(const char *state_dir, const struct outbox_list *list,
                          struct error *error)
{
    struct path path = path_of(state_dir, "numbers");
    return record_write(path.text, json_pack("{sI}", "draft", (json_int_t)list->last_draft), error);
}

static int by_number(const void *a, const void *b)
{
    const struct outbox_item *first = a, *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

static bool list_locked(const char *state_dir, struct outbox_list *list, struct error *error)
{
    bool listed = read_numbers(state_dir, list, error);
    for (size_t i = 0; listed && i < COUNT_OF(places); i++)
        listed = list_place(state_dir, (enum outbox_place)i, list, error);
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_number);
    return listed;
}

bool outbox_list(const char *state_dir, struct outbox_list *list, struct error *error)
{
    *list = (struct outbox_list){0};
    int lock = lock_folder(state_dir, LOCK_SHARED, error);
    if (lock < 0)
        return errno == ENOENT;
    bool listed = list_locked(state_dir, list, error);
    close(lock);
    return listed;
}

void outbox_list_free(struct outbox_list *list)
{
    free(list->items);
    *list = (struct outbox_list){0};
}

struct outbox_item *outbox_find(const struct outbox_list *list, uint32_t number)
{
    const struct outbox_item wanted = {.number = number};
    return list->count ? bsearch(&wanted, list->items, list->count, sizeof wanted, by_number)
                       : NULL;
}

/* It is written elsewhere first, so that the watched folder sees only whole drafts. */
static bool enter(const char *state_dir, const struct outbox_item *item,
                  const struct queued *queued, struct error *error)
{
    struct path staged = path_of(state_dir, "entering"), path = item_path(state_dir, item);
    bool entered = record_write(staged.text, queued_to_json(queued), error) &&
                   file_rename(staged.text, path.text, error);
    if (!entered) {
        /* The user hears that it failed, so it must not go out after all. */
        unlink(staged.text);
        unlink(path.text);
    }
    return entered;
}

/* The waiting draft that one with this tag would only repeat, or NULL. */
static const struct outbox_item *find_same(const struct outbox_list *list, uint64_t tag,
                                           bool may_recur)
{
    for (size_t i = may_recur && list->count ? list->count - 1 : 0; i < list->count; i++)
        if (list->items[i].tag == tag)
            return &list->items[i];
    return NULL;
}

bool outbox_has_text(const struct outbox_list *list, struct span text)
{
    return find_same(list, outbox_tag(text), false) != NULL;
}

static bool take_stamp(const char *state_dir, struct summary_stamp *stamp)
{
    bool taken = true;
    for (size_t i = 0; taken && i < SUMMARY_FOLDERS; i++) {
        struct path path = path_of(state_dir, places[i]);
        struct stat status = {0};
        taken = stat(path.text, &status) == 0;
        stamp->values[i][0] = (int64_t)status.st_ino;
        stamp->values[i][1] = status.st_ctim.tv_sec;
        stamp->values[i][2] = status.st_ctim.tv_nsec;
    }
    return taken;
}

struct addition {
    struct outbox_item item;
    bool is_new; /* it has entered, and was not waiting already */
};

static bool add_locked(const char *state_dir, const char *summary, struct outbox_list *list,
                       const struct queued *queued, bool may_recur, size_t limit,
                       struct addition *addition, struct error *error)
{
    uint64_t tag = outbox_tag(buf_span(&queued->text));
    struct summary_stamp stamp;
    bool admitted = take_stamp(state_dir, &stamp) &&
                    summary_admits(summary, &stamp, tag, may_recur) &&
                    read_numbers(state_dir, list, error) && list->last_draft;
    if (!admitted && !list_locked(state_dir, list, error))
        return false;
    const struct outbox_item *same = find_same(list, tag, may_recur);
    if (same) {
        /* Whoever wrote it may have died before it was durable. */
        struct path path = item_path(state_dir, same);
        bool synced = file_sync_parent(path.text, error);
        addition->item = *same;
        return synced;
    }
    if (list->count >= limit)
        return error_set(error, EX_TEMPFAIL,
                         "the outbox is full, at %d drafts; run %s, or drop some with %s queue",
                         LIMIT_DRAFTS, commands_push(), commands_ctl());
    bool summarised = admitted || summary_rebuild(summary, list);
    addition->item = (struct outbox_item){++list->last_draft, OUTBOX_NEW, tag};
    addition->is_new =
        write_numbers(state_dir, list, error) && enter(state_dir, &addition->item, queued, error);
    if (addition->is_new && summarised && take_stamp(state_dir, &stamp))
        summary_add(summary, &stamp, tag);
    return addition->is_new;
}

static bool add_all(const char *state_dir, const struct queued *all, size_t count, bool may_recur,
                    size_t limit, uint32_t *number, struct error *error)
{
    int lock = lock_folder(state_dir, LOCK_EXCLUSIVE, error);
    if (lock < 0)
        return false;
    struct addition *additions = mem_alloc(count, sizeof *additions);
    struct path summary = path_of(state_dir, SUMMARY);
    bool added = true;
    for (size_t i = 0; added && i < count; i++) {
        struct outbox_list list = {0};
        added = add_locked(state_dir, summary.text, &list, &all[i], may_recur, limit, &additions[i],
                           error);
        outbox_list_free(&list);
    }
    /* No push has seen them, since we still hold the lock. */
    struct error second;
    for (size_t i = 0; !added && i < count; i++)
        if (additions[i].is_new)
            (void)!outbox_remove(state_dir, &additions[i].item, &second);
    *number = additions->item.number;
    free(additions);
    close(lock);
    return added;
}

bool outbox_add_all(const char *state_dir, const struct queued *all, size_t count, bool may_recur,
                    uint32_t *number, struct error *error)
{
    return add_all(state_dir, all, count, may_recur, LIMIT_DRAFTS, number, error);
}

bool outbox_add_past_limit(const char *state_dir, const struct queued *queued, bool may_recur,
                           uint32_t *number, struct error *error)
{
    return add_all(state_dir, queued, 1, may_recur, SIZE_MAX, number, error);
}

bool outbox_add(const char *state_dir, const struct queued *queued, bool may_recur,
                uint32_t *number, struct error *error)
{
    return outbox_add_all(state_dir, queued, 1, may_recur, number, error);
}

enum file_status outbox_load(const char *state_dir, const struct outbox_item *item,
                             struct queued *queued, struct error *error)
{
    *queued = (struct queued){0};
    struct path path = item_path(state_dir, item);
    json_t *object;
    enum file_status status = record_read(path.text, &object, error);
    if (status == FILE_READ && !queued_from_json(object, queued))
        status = record_damaged(path.text, error);
    json_decref(object);
    return status;
}

static bool move(const char *state_dir, struct outbox_item *item, enum outbox_place place,
                 uint64_t tag, struct error *error)
{
    int lock = lock_folder(state_dir, LOCK_EXCLUSIVE, error);
    if (lock < 0)
        return false;
    struct outbox_item moved = {item->number, place, tag};
    struct path from = item_path(state_dir, item), to = item_path(state_dir, &moved);
    struct path summary = path_of(state_dir, SUMMARY);
    if (place == OUTBOX_NEW) /* it lacks this draft's tag */
        unlink(summary.text);
    bool done = file_rename(from.text, to.text, error);
    if (done)
        *item = moved;
    close(lock);
    return done;
}

bool outbox_take(const char *state_dir, struct outbox_item *item, struct error *error)
{
    return move(state_dir, item, OUTBOX_WAITING, item->tag, error);
}

bool outbox_save(const char *state_dir, const struct outbox_item *item, const struct queued *queued,
                 struct error *error)
{
    struct path path = item_path(state_dir, item);
    return record_write(path.text, queued_to_json(queued), error);
}

bool outbox_refuse(const char *state_dir, struct outbox_item *item, const struct queued *queued,
                   struct error *error)
{
    /* The notice comes first, so that no crash leaves a refusal untold. */
    return (queued->sealed.len ||
            (notices_withdraw_refusal(state_dir, item->number, error) &&
             notices_tell(state_dir, notices_of_refusal(item->number, queued), error))) &&
           outbox_save(state_dir, item, queued, error) &&
           move(state_dir, item, OUTBOX_REFUSED, 0, error);
}

bool outbox_retry(const char *state_dir, struct outbox_item *item, const struct queued *queued,
                  struct error *error)
{
    return (item->place != OUTBOX_REFUSED ||
            notices_withdraw_refusal(state_dir, item->number, error)) &&
           move(state_dir, item, OUTBOX_NEW, outbox_tag(buf_span(&queued->text)), error);
}

bool outbox_replace(const char *state_dir, struct outbox_item *item, const struct queued *queued,
                    struct error *error)
{
    return (item->place != OUTBOX_NEW || outbox_take(state_dir, item, error)) &&
           outbox_save(state_dir, item, queued, error) &&
           outbox_retry(state_dir, item, queued, error);
}

int outbox_hold(const char *state_dir, const struct outbox_item *item, struct error *error)
{
    struct path path = item_path(state_dir, item);
    int fd = open(path.text, O_RDWR | O_CLOEXEC);
    if (fd < 0 || !lock_until(fd, LOCK_EXCLUSIVE, 0)) {
        error_system(error, EX_IOERR, "cannot lock %s", path.text);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    return fd;
}

bool outbox_is_held(const char *state_dir, const struct outbox_item *item)
{
    struct path path = item_path(state_dir, item);
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    bool held = fd >= 0 && !lock_until(fd, LOCK_SHARED, 0) && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return held;
}

bool outbox_remove(const char *state_dir, const struct outbox_item *item, struct error *error)
{
    struct path path = item_path(state_dir, item);
    bool removed = file_remove(path.text, error);
    /* A waiting draft has a notice if a push was killed while it refused it. */
    return removed &&
           (item->place == OUTBOX_NEW || notices_withdraw_refusal(state_dir, item->number, error));
}

int outbox_lock(const char *state_dir, struct error *error)
{
    return lock_folder(state_dir, LOCK_EXCLUSIVE, error);
}

/* A push moves a new draft before it reads it, and cannot while the folder is locked. */
int outbox_reserve(const char *state_dir, const struct outbox_item *item, struct error *error)
{
    int lock = item->place == OUTBOX_NEW ? outbox_lock(state_dir, error)
                                         : lock_run(state_dir, "push", error);
    struct path path = item_path(state_dir, item);
    if (lock >= 0 && faccessat(AT_FDCWD, path.text, F_OK, AT_EACCESS) != 0 && errno == ENOENT) {
        error_set(error, EX_TEMPFAIL, "a push has just taken up draft %" PRIu32, item->number);
        close(lock);
        lock = -1;
    }
    return lock;
}

bool outbox_withdraw(const char *state_dir, const struct outbox_item *item, struct error *error)
{
    int lock = outbox_reserve(state_dir, item, error);
    if (lock < 0)
        return false;
    bool removed =
        outbox_is_held(state_dir, item)
            ? error_set(error, EX_TEMPFAIL, "draft %" PRIu32 " is open in an editor", item->number)
            : outbox_remove(state_dir, item, error);
    close(lock);
    return removed;
}
