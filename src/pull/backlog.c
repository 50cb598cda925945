#include "pull/backlog.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

enum { BLOCK_IDS = 1 << 18 };

static int by_id_then_place(const void *a, const void *b, void *items)
{
    const struct msgid *ids = items;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = memcmp(&ids[first], &ids[second], MSGID_SIZE);
    return order ? order : (first > second) - (first < second);
}

/* By sorting places, since a hash table would take four times the block's own memory. */
static void drop_repeats(struct backlog *backlog)
{
    struct msgid_list *ids = &backlog->block;
    uint32_t *places = mem_alloc(ids->count, sizeof *places);
    bool *repeated = mem_alloc(ids->count, sizeof *repeated);
    for (uint32_t i = 0; i < ids->count; i++)
        places[i] = i;
    qsort_r(places, ids->count, sizeof *places, by_id_then_place, ids->items);
    for (size_t i = 1; i < ids->count; i++)
        repeated[places[i]] = msgid_equal(&ids->items[places[i]], &ids->items[places[i - 1]]);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (!repeated[i])
            ids->items[kept++] = ids->items[i];
    backlog->repeats += ids->count - kept;
    backlog->count += kept;
    ids->count = kept;
    free(repeated);
    free(places);
}

static bool fail(const struct backlog *backlog, struct error *error)
{
    return error_system(error, EX_IOERR, "cannot keep a long listing in %s",
                        backlog->folder ? backlog->folder : P_tmpdir);
}

static FILE *open_nameless(const char *folder)
{
    if (!folder)
        return tmpfile();
    struct path path = path_make("%s/.listing-XXXXXX", folder);
    int fd = mkostemp(path.text, O_CLOEXEC);
    FILE *file = fd >= 0 && unlink(path.text) == 0 ? fdopen(fd, "w+") : NULL;
    if (!file && fd >= 0)
        close(fd);
    return file;
}

static bool write_block(struct backlog *backlog, struct error *error)
{
    struct msgid_list *block = &backlog->block;
    drop_repeats(backlog);
    if (!backlog->file)
        backlog->file = open_nameless(backlog->folder);
    if (!backlog->file ||
        fwrite(block->items, sizeof *block->items, block->count, backlog->file) != block->count)
        return fail(backlog, error);
    free(block->items);
    *block = (struct msgid_list){0};
    return true;
}

bool backlog_add(struct backlog *backlog, struct msgid id, struct error *error)
{
    if (backlog->block.count == BLOCK_IDS && !write_block(backlog, error))
        return false;
    msgid_list_add(&backlog->block, id);
    return true;
}

bool backlog_close(struct backlog *backlog, struct error *error)
{
    if (backlog->file)
        return write_block(backlog, error) &&
               (fseek(backlog->file, 0, SEEK_SET) == 0 || fail(backlog, error));
    drop_repeats(backlog);
    return true;
}

bool backlog_take(struct backlog *backlog, struct msgid *ids, size_t count, struct error *error)
{
    backlog->count -= count;
    if (backlog->file)
        return fread(ids, sizeof *ids, count, backlog->file) == count || fail(backlog, error);
    for (size_t i = 0; i < count; i++)
        ids[i] = backlog->block.items[backlog->next++];
    return true;
}

void backlog_free(struct backlog *backlog)
{
    free(backlog->block.items);
    if (backlog->file)
        fclose(backlog->file);
    *backlog = (struct backlog){.folder = backlog->folder};
}
