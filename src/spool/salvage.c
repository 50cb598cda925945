#include "spool/salvage.h"

#include "base/pack.h"
#include "spool/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A leaf of a B-tree with checksums, as in dbinc/db_page.h of Berkeley DB 5.3, in the machine's
 * byte order.  The index gives the places of keys and values in turn. */
enum { PAGE_OCTETS = 4096, AT_COUNT = 20, AT_TYPE = 25, AT_CHECKSUM = 28, AT_INDEX = 32 };
enum { TYPE_LEAF = 5, ITEM_PLAIN = 1, ITEM_HEAD = 3 };

/* Of all tables, only that of bodies has keys of this length that start with a zero. */
enum { BODY_KEY_OCTETS = 7, CHUNK_BITS = 8 };

struct chunk {
    uint64_t key; /* the article's sequence, then the chunk's number */
    off_t at;
    size_t len;
};

struct chunks {
    struct chunk *items;
    size_t count;
};

static size_t short_at(const uint8_t *page, size_t at)
{
    uint16_t value;
    memcpy(&value, page + at, sizeof value);
    return value;
}

static bool is_sound_leaf(uint8_t *page)
{
    uint32_t stated, sum = 0;
    memcpy(&stated, page + AT_CHECKSUM, sizeof stated);
    memset(page + AT_CHECKSUM, 0, sizeof stated);
    for (size_t i = 0; i < PAGE_OCTETS; i++)
        sum = sum * 33 + page[i];
    return sum == stated && page[AT_TYPE] == TYPE_LEAF &&
           AT_INDEX + 2 * short_at(page, AT_COUNT) <= PAGE_OCTETS;
}

/* Absent if it is deleted or of another sort. */
static struct span item_of(const uint8_t *page, size_t index)
{
    size_t at = short_at(page, AT_INDEX + 2 * index);
    if (at + ITEM_HEAD > PAGE_OCTETS || page[at + 2] != ITEM_PLAIN)
        return span_make(NULL, 0);
    return span_head(span_skip(span_make(page, PAGE_OCTETS), at + ITEM_HEAD), short_at(page, at));
}

static void note_chunks(struct chunks *chunks, const uint8_t *page, off_t page_at)
{
    for (size_t i = 0; i + 1 < short_at(page, AT_COUNT); i += 2) {
        struct span key = item_of(page, i), value = item_of(page, i + 1);
        if (key.len != BODY_KEY_OCTETS || key.data[0] || !value.len)
            continue;
        chunks->items = mem_grow(chunks->items, chunks->count, sizeof *chunks->items);
        chunks->items[chunks->count++] =
            (struct chunk){unpack_number(&key, BODY_KEY_OCTETS),
                           page_at + (value.data - (const char *)page), value.len};
    }
}

static int by_key(const void *a, const void *b)
{
    const struct chunk *first = a, *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

static struct chunks find_chunks(int fd, off_t size)
{
    struct chunks chunks = {0};
    uint8_t page[PAGE_OCTETS];
    for (off_t at = 0; at < size; at += PAGE_OCTETS)
        if (pread(fd, page, PAGE_OCTETS, at) == PAGE_OCTETS && is_sound_leaf(page))
            note_chunks(&chunks, page, at);
    if (chunks.count)
        qsort(chunks.items, chunks.count, sizeof *chunks.items, by_key);
    return chunks;
}

/* Joins the chunks from *next on that make one article, up to any gap.  Returns its sequence. */
static uint64_t join(int fd, const struct chunks *chunks, size_t *next, struct buf *raw)
{
    uint64_t sequence = chunks->items[*next].key >> CHUNK_BITS, wanted = sequence << CHUNK_BITS;
    for (; *next < chunks->count && chunks->items[*next].key >> CHUNK_BITS == sequence; ++*next) {
        const struct chunk *chunk = &chunks->items[*next];
        if (chunk->key != wanted)
            continue;
        if (pread(fd, buf_extend(raw, chunk->len), chunk->len, chunk->at) == (ssize_t)chunk->len)
            wanted++;
        else
            buf_truncate(raw, raw->len - chunk->len);
    }
    return sequence;
}

bool salvage_articles(const char *state_dir, uint64_t sequence,
                      bool (*visit)(void *context, struct span raw), void *context,
                      struct error *error)
{
    struct folder folder;
    struct stat status;
    if (folder_open(&folder, state_dir, LOCK_SHARED, error) == FOLDER_FAILED) {
        folder_close(&folder);
        return false;
    }
    int fd = openat(folder.fd, FOLDER_DATABASE, O_RDONLY | O_CLOEXEC);
    bool opened = fd >= 0 && fstat(fd, &status) == 0;
    if (!opened)
        error_system(error, EX_IOERR, "cannot open %s/" FOLDER_DATABASE, folder.path);
    struct chunks chunks = find_chunks(fd, opened ? status.st_size : 0);
    struct buf raw = {0};
    for (size_t next = 0; next < chunks.count; buf_truncate(&raw, 0))
        if (join(fd, &chunks, &next, &raw) > sequence && !visit(context, buf_span(&raw)))
            break;
    buf_free(&raw);
    free(chunks.items);
    if (fd >= 0)
        close(fd);
    folder_close(&folder);
    return opened;
}
