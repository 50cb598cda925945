/* The pull only ever creates a file of its own, so it needs no lock against the push. */
#include "outbox/restored.h"

#include "base/clock.h"
#include "base/stored.h"
#include "outbox/outbox.h"

#include <fcntl.h>
#include <unistd.h>

#define LIST "restored"
#define PULLED "restored.pulled"
#define FLOOR "number-floor"

/* More than anyone writes between a backup and its use. */
enum { NUMBER_GAP = 10000 };

static const struct stored_format floor_format = {"version", 1, 1024, "remove it"};
static const struct stored_format format = {
    "version", 1, 16 << 20, "drop the drafts that have been sent already, and remove it"};

static struct path path_of(const char *state_dir, const char *name)
{
    return path_make("%s/outbox/%s", state_dir, name);
}

static bool exists(const char *state_dir, const char *name)
{
    struct path path = path_of(state_dir, name);
    return faccessat(AT_FDCWD, path.text, F_OK, AT_EACCESS) == 0;
}

static bool remove_if_there(const char *state_dir, const char *name, struct error *error)
{
    struct path path = path_of(state_dir, name);
    return !exists(state_dir, name) || file_remove(path.text, error);
}

static void add_draft(struct restored *restored, uint32_t number)
{
    restored->drafts = mem_grow(restored->drafts, restored->count, sizeof *restored->drafts);
    restored->drafts[restored->count++] = number;
}

bool restored_load(const char *state_dir, struct restored *restored, struct error *error)
{
    struct path path = path_of(state_dir, LIST);
    json_t *object, *drafts = NULL;
    json_int_t time = 0, sequence = 0;
    enum stored_status status = stored_read(path.text, &format, &object, error);
    bool loaded =
        status == STORED_MISSING ||
        (status == STORED_READ && (json_unpack(object, "{sI sI so}", "time", &time, "sequence",
                                               &sequence, "drafts", &drafts) == 0 ||
                                   stored_damaged(path.text, &format, error)));
    *restored = (struct restored){.time = time, .sequence = (uint64_t)sequence};
    for (size_t i = 0; i < json_array_size(drafts); i++)
        add_draft(restored, (uint32_t)json_integer_value(json_array_get(drafts, i)));
    restored->pulled = restored->count && exists(state_dir, PULLED);
    json_decref(object);
    return loaded;
}

bool restored_save(const char *state_dir, const struct restored *restored, struct error *error)
{
    if (!restored->count)
        return remove_if_there(state_dir, LIST, error) && remove_if_there(state_dir, PULLED, error);
    json_t *drafts = json_array();
    for (size_t i = 0; i < restored->count; i++)
        json_array_append_new(drafts, json_integer(restored->drafts[i]));
    json_t *object = json_pack("{sI sI so}", "time", (json_int_t)restored->time, "sequence",
                               (json_int_t)restored->sequence, "drafts", drafts);
    struct path path = path_of(state_dir, LIST);
    bool saved = stored_write(path.text, &format, object, error);
    json_decref(object);
    return saved;
}

bool restored_number_floor(const char *state_dir, uint32_t *floor, struct error *error)
{
    struct path path = path_of(state_dir, FLOOR);
    json_t *object;
    enum stored_status status = stored_read(path.text, &floor_format, &object, error);
    *floor = (uint32_t)json_integer_value(json_object_get(object, "floor"));
    json_decref(object);
    return status == STORED_READ || status == STORED_MISSING;
}

static bool raise_floor(const char *copy, const struct outbox_list *list, struct error *error)
{
    json_int_t last = list->last_draft;
    json_t *object = json_pack("{sI}", "floor", last + NUMBER_GAP);
    struct path folder = path_of(copy, ""), path = path_of(copy, FLOOR);
    bool raised = file_make_folder(folder.text, error) &&
                  stored_write(path.text, &floor_format, object, error);
    json_decref(object);
    return raised;
}

bool restored_mark(const char *copy, uint64_t sequence, struct error *error)
{
    struct restored earlier, restored = {.time = clock_now(), .sequence = sequence};
    struct outbox_list list = {0};
    bool marked = restored_load(copy, &earlier, error) && outbox_list(copy, &list, error);
    /* The leaf was itself restored, and its drafts have been in doubt since that older backup. */
    if (earlier.count)
        restored = (struct restored){.time = earlier.time, .sequence = earlier.sequence};
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].place != OUTBOX_REFUSED)
            add_draft(&restored, list.items[i].number);
    marked = marked && raise_floor(copy, &list, error) && remove_if_there(copy, PULLED, error) &&
             restored_save(copy, &restored, error);
    outbox_list_free(&list);
    free(earlier.drafts);
    free(restored.drafts);
    return marked;
}

bool restored_note_pull(const char *state_dir, struct error *error)
{
    struct path path = path_of(state_dir, PULLED);
    return !exists(state_dir, LIST) || exists(state_dir, PULLED) ||
           file_replace(path.text, SPAN(""), error);
}
