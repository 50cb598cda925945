#include "spool/compaction.h"

#include "spool/page.h"
#include "spool/table.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is compacted if this share of it is free.  Below that, new articles soon fill it. */
enum { FREE_SHARE = 4, FREE_SHARE_CRAMPED = 16, LEAST_FREE_PAGES = 64 };

/* A pass can only move a page into one that is free by then, so the next may gain more. */
enum { MOST_PASSES = 4 };

/* Moving a row takes up to LOG_FACTOR times its size in the log. */
enum { LOG_FACTOR = 8, LEAST_STEP = 32 << 10, MOST_ROOM = 128 << 20, MARGIN = 1 << 20 };

static bool read_page(int fd, uint32_t number, struct page *page)
{
    return pread(fd, page, PAGE_OCTETS, (off_t)number * PAGE_OCTETS) == PAGE_OCTETS &&
           page_is_sound(page, number);
}

/* The library counts free pages only by reading every table, so this follows their list. */
static bool has_free_pages(int fd, uint64_t wanted)
{
    struct page page;
    uint32_t next = read_page(fd, 0, &page) ? page_first_free(&page) : 0;
    for (; wanted && next && read_page(fd, next, &page); wanted--)
        next = page_next(&page);
    return !wanted;
}

/* Sets *size to that of the file if it is worth compacting, and else to 0. */
static bool look(const char *state_dir, const char *name, off_t *size, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct stat status;
    int fd = spool->env ? openat(spool->folder.fd, name, O_RDONLY | O_CLOEXEC) : -1;
    *size = 0;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        uint64_t wanted = (uint64_t)status.st_size / PAGE_OCTETS /
                          (folder_is_cramped(&spool->folder) ? FREE_SHARE_CRAMPED : FREE_SHARE);
        if (has_free_pages(fd, wanted > LEAST_FREE_PAGES ? wanted : LEAST_FREE_PAGES))
            *size = status.st_size;
    }
    if (fd >= 0)
        close(fd);
    return spool_close(spool, error);
}

/* How far a pass over one file has come. */
struct compaction_pass {
    bool of_spare;
    enum table table;
    struct buf position;
};

/* Goes on for as long as the disk has room for the log.  False if the pass is over, or stuck. */
static bool compact_some(struct spool *spool, struct compaction_pass *pass)
{
    int64_t each_call = (int64_t)folder_compaction_octets(&spool->folder);
    int64_t room = (int64_t)folder_free_octets(&spool->folder) - MARGIN - each_call;
    bool went_on = false;
    for (room = room < MOST_ROOM ? room : MOST_ROOM;
         pass->table < TABLE_COUNT && room / LOG_FACTOR >= LEAST_STEP;) {
        if ((pass->table == TABLE_SPARE) == pass->of_spare) {
            size_t moved =
                table_compact(spool, pass->table, &pass->position, (size_t)room / LOG_FACTOR);
            room -= each_call + LOG_FACTOR * (int64_t)moved;
        }
        pass->table += !pass->position.len;
        went_on = true;
    }
    return went_on && pass->table < TABLE_COUNT;
}

static bool compact_once(const char *state_dir, bool spare, struct error *error)
{
    struct compaction_pass pass = {.of_spare = spare};
    bool sound = true;
    for (bool more = true; more && sound;) {
        struct spool *spool = session_open_with_reserve(state_dir, true, &(size_t){0}, error);
        more = spool && compact_some(spool, &pass);
        sound = spool && spool_close(spool, error);
    }
    buf_free(&pass.position);
    return sound;
}

static bool compact_file(const char *state_dir, bool spare, struct error *error)
{
    off_t size, before = 0;
    for (int pass = 0; pass < MOST_PASSES; pass++, before = size) {
        if (!look(state_dir, spare ? FOLDER_SPARE : FOLDER_DATABASE, &size, error))
            return false;
        if (!size || size == before)
            break;
        if (!compact_once(state_dir, spare, error))
            return false;
    }
    return true;
}

bool compaction_run(const char *state_dir, bool only_if_cramped, struct error *error)
{
    struct folder folder;
    enum folder_status status = folder_open(&folder, state_dir, LOCK_SHARED, error);
    bool due = status == FOLDER_OPEN && (!only_if_cramped || folder_is_cramped(&folder));
    folder_close(&folder);
    if (!due)
        return status != FOLDER_FAILED;
    return compact_file(state_dir, false, error) && compact_file(state_dir, true, error);
}
