/* A page does not say which table it belongs to.  But pages name each other: a branch its children,
 * a leaf its neighbours and its overflow pages.  Pages that are linked so form one tree, even
 * across a bad page, and the file's directory names each tree.  One that has lost its top is known
 * by the shape of its rows. */
#include "spool/salvage.h"

#include "article/canonical.h"
#include "base/pack.h"
#include "spool/page.h"
#include "spool/table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The root of the directory, or in the spare file that of its only table. */
enum { FIRST_ROOT = 1 };

enum { NO_TABLE = TABLE_COUNT, SEVERAL_TABLES };
enum { BODY_KEY_OCTETS = SEQUENCE_WIDTH + 1, CHUNK_BITS = 8 };

struct page_note {
    uint32_t tree; /* another page of the same tree, or itself if it stands for the tree */
    bool is_leaf;
    uint8_t shape; /* the table that its rows look like */

    /* Of the page that stands for a tree */
    bool has_bad_page;
    uint8_t table;
};

struct chunk {
    uint64_t key; /* the article's sequence, then the chunk's number */
    off_t at;
    size_t len;
};

struct salvage {
    int fd;
    char *path;
    bool is_spare;
    struct error error;
    uint32_t page_count;
    struct page_note *notes; /* with one more, which stands for all pages past the end */
    uint64_t bad_pages;
    bool is_whole[TABLE_COUNT];
    struct chunk *chunks; /* in the order of their keys */
    size_t chunk_count;
};

static bool read_at(struct salvage *salvage, void *octets, size_t len, off_t at)
{
    ssize_t got = pread(salvage->fd, octets, len, at);
    /* File systems report a bad block in these ways. */
    if (got < 0 && errno != EIO && errno != EBADMSG && errno != EUCLEAN)
        error_system(&salvage->error, EX_IOERR, "cannot read %s", salvage->path);
    return got == (ssize_t)len;
}

static bool read_page(struct salvage *salvage, uint32_t number, struct page *page)
{
    return number < salvage->page_count &&
           read_at(salvage, page, PAGE_OCTETS, (off_t)number * PAGE_OCTETS) &&
           page_is_sound(page, number);
}

static struct page_note *tree_of(const struct salvage *salvage, uint32_t number)
{
    struct page_note *notes = salvage->notes;
    number = number < salvage->page_count ? number : salvage->page_count;
    for (; notes[number].tree != number; number = notes[number].tree)
        notes[number].tree = notes[notes[number].tree].tree;
    return &notes[number];
}

static void link_pages(struct salvage *salvage, uint32_t from, uint32_t to)
{
    if (!to)
        return;
    struct page_note *ours = tree_of(salvage, from), *theirs = tree_of(salvage, to);
    ours->has_bad_page |= theirs->has_bad_page;
    if (to < salvage->page_count)
        theirs->tree = ours->tree;
}

/* Only for the tables that have no spare copy, or had none in an earlier format. */
static uint8_t shape_of(struct span key, struct span value)
{
    enum { ENTRY_OCTETS = 54, OVERVIEW_KEY_OCTETS = 8, LEAST_OVERVIEW_OCTETS = 80 };
    if (key.len == BODY_KEY_OCTETS && !key.data[0] && value.len)
        return TABLE_BODIES;
    if (key.len == MSGID_SIZE && value.len == ENTRY_OCTETS)
        return TABLE_HISTORY;
    if (key.len == OVERVIEW_KEY_OCTETS && !key.data[0] && value.len >= LEAST_OVERVIEW_OCTETS)
        return TABLE_OVERVIEW;
    if (span_equal(key, SPAN("S\0\0\0\0\0\0\0"))) /* counts the messages */
        return TABLE_MAIL;
    return span_is(key, "s") ? TABLE_ENVELOPES : NO_TABLE; /* how far they are searched for */
}

static void note_page(struct salvage *salvage, uint32_t number, const struct page *page)
{
    struct page_note *note = &salvage->notes[number];
    enum page_type type = page_type(page);
    note->is_leaf = type == PAGE_LEAF;
    if (type == PAGE_META && number)
        link_pages(salvage, number, page_root(page));
    if (type == PAGE_LEAF || type == PAGE_OVERFLOW) {
        link_pages(salvage, number, page_previous(page));
        link_pages(salvage, number, page_next(page));
    }
    for (size_t i = 0; i < page_item_count(page); i++) {
        link_pages(salvage, number, page_item(page, i).page);
        if (note->is_leaf && i % 2 && note->shape == NO_TABLE)
            note->shape = shape_of(page_item(page, i - 1).octets, page_item(page, i).octets);
    }
}

static void find_trees(struct salvage *salvage)
{
    salvage->notes = mem_alloc((size_t)salvage->page_count + 1, sizeof *salvage->notes);
    for (size_t i = 0; i <= salvage->page_count; i++)
        salvage->notes[i] = (struct page_note){(uint32_t)i, .shape = NO_TABLE, .table = NO_TABLE};
    salvage->notes[salvage->page_count].has_bad_page = true;
    struct page page;
    for (uint32_t number = 0; number < salvage->page_count; number++) {
        if (read_page(salvage, number, &page)) {
            note_page(salvage, number, &page);
        } else {
            tree_of(salvage, number)->has_bad_page = true;
            salvage->bad_pages++;
        }
    }
}

/* The directory has a row for each table: its name, and the number of its meta page. */
static void read_directory(struct salvage *salvage)
{
    struct page page;
    if (!read_page(salvage, FIRST_ROOT, &page) || page_type(&page) != PAGE_LEAF)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        salvage->is_whole[table] = true; /* one that an earlier format lacks is empty */
        for (size_t i = 0; i + 1 < page_item_count(&page); i += 2) {
            struct span meta = page_item(&page, i + 1).octets;
            if (!span_is(page_item(&page, i).octets, table_name(table)))
                continue;
            struct page_note *tree = tree_of(salvage, (uint32_t)unpack_number(&meta, 4));
            if (tree->table < TABLE_COUNT)
                salvage->is_whole[tree->table] = false;
            salvage->is_whole[table] = !tree->has_bad_page && tree->table == NO_TABLE;
            tree->table = tree->table == NO_TABLE ? (uint8_t)table : SEVERAL_TABLES;
        }
    }
}

static bool shows_in_every_row(uint8_t shape)
{
    return shape == TABLE_BODIES || shape == TABLE_HISTORY || shape == TABLE_OVERVIEW;
}

static void name_trees(struct salvage *salvage)
{
    if (salvage->is_spare) {
        salvage->is_whole[TABLE_SPARE] = !tree_of(salvage, FIRST_ROOT)->has_bad_page;
        return;
    }
    read_directory(salvage);
    bool has_directory = !tree_of(salvage, FIRST_ROOT)->has_bad_page;
    for (uint32_t number = 0; number < salvage->page_count; number++) {
        struct page_note *tree = tree_of(salvage, number);
        uint8_t shape = salvage->notes[number].shape;
        if (tree->table != NO_TABLE || shape == NO_TABLE)
            continue;
        tree->table = shape;
        /* If the directory is the only bad page, the table has lost nothing. */
        if (!has_directory && salvage->bad_pages == 1 && !tree->has_bad_page)
            salvage->is_whole[shape] = true;
    }
}

static bool is_leaf_of(const struct salvage *salvage, uint32_t number, enum table table)
{
    const struct page_note *note = &salvage->notes[number];
    uint8_t named = salvage->is_spare ? TABLE_SPARE : tree_of(salvage, number)->table;
    if (named >= TABLE_COUNT && shows_in_every_row(note->shape))
        named = note->shape;
    return note->is_leaf && named == table;
}

/* Absent if it is deleted, or a page of it is bad.  A long one is put together in room. */
static struct span read_item(struct salvage *salvage, struct page_item item, struct buf *room)
{
    if (!item.page)
        return item.octets;
    buf_truncate(room, 0);
    struct page page;
    for (uint32_t number = item.page, previous = 0; number; number = page_next(&page)) {
        if (!read_page(salvage, number, &page) || page_type(&page) != PAGE_OVERFLOW ||
            page_previous(&page) != previous)
            return span_make(NULL, 0);
        buf_add(room, page_piece(&page));
        previous = number;
    }
    return buf_span(room);
}

/* Takes from the key of a spare row the table that it is a copy of. */
static enum table table_of_row(const struct salvage *salvage, enum table table, struct span *key)
{
    return salvage->is_spare ? (enum table)unpack_number(key, 1) : table;
}

void salvage_rows(struct salvage *salvage, enum table table, salvage_visitor *visit, void *context)
{
    struct page page;
    struct buf long_key = {0}, long_value = {0};
    for (uint32_t number = 0; number < salvage->page_count; number++) {
        if (!is_leaf_of(salvage, number, table) || !read_page(salvage, number, &page))
            continue;
        for (size_t i = 0; i + 1 < page_item_count(&page); i += 2) {
            struct span key = read_item(salvage, page_item(&page, i), &long_key);
            struct span value = read_item(salvage, page_item(&page, i + 1), &long_value);
            enum table of = table_of_row(salvage, table, &key);
            if (key.len && value.data && of < TABLE_COUNT)
                visit(context, of, key, value);
        }
    }
    buf_free(&long_key);
    buf_free(&long_value);
}

static void note_chunks(struct salvage *salvage, const struct page *page)
{
    for (size_t i = 0; i + 1 < page_item_count(page); i += 2) {
        struct span key = page_item(page, i).octets, value = page_item(page, i + 1).octets;
        if (table_of_row(salvage, TABLE_BODIES, &key) != TABLE_BODIES ||
            shape_of(key, value) != TABLE_BODIES)
            continue;
        off_t at = (off_t)page_number(page) * PAGE_OCTETS + (value.data - (const char *)page);
        salvage->chunks = mem_grow(salvage->chunks, salvage->chunk_count, sizeof(struct chunk));
        salvage->chunks[salvage->chunk_count++] =
            (struct chunk){unpack_number(&key, BODY_KEY_OCTETS), at, value.len};
    }
}

static int by_key(const void *a, const void *b)
{
    const struct chunk *first = a, *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

static void find_chunks(struct salvage *salvage)
{
    struct page page;
    for (uint32_t number = 0; number < salvage->page_count; number++)
        if (is_leaf_of(salvage, number, salvage->is_spare ? TABLE_SPARE : TABLE_BODIES) &&
            read_page(salvage, number, &page))
            note_chunks(salvage, &page);
    if (salvage->chunk_count)
        qsort(salvage->chunks, salvage->chunk_count, sizeof *salvage->chunks, by_key);
}

/* The place of the first chunk of that article or a later one. */
static size_t seek_chunk(const struct salvage *salvage, uint64_t sequence)
{
    size_t low = 0;
    for (size_t high = salvage->chunk_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (salvage->chunks[middle].key >> CHUNK_BITS < sequence)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t salvage_next_body(struct salvage *salvage, uint64_t after)
{
    size_t at = seek_chunk(salvage, after + 1);
    return at < salvage->chunk_count ? salvage->chunks[at].key >> CHUNK_BITS : 0;
}

/* The signature was verified when the article came, and the Message-ID covers it. */
static bool is_whole(struct span raw)
{
    struct article article;
    struct signature signature;
    if (!verdict_ok(article_parse(raw, &article)) ||
        !key_parse_signature(article.signature, &signature))
        return false;
    struct buf canonical = {0};
    canonical_add(&canonical, &article);
    struct msgid id = canonical_id(buf_span(&canonical), &signature);
    buf_free(&canonical);
    return msgid_equal(&id, &article.id);
}

bool salvage_read_body(struct salvage *salvage, uint64_t sequence, struct buf *raw)
{
    buf_truncate(raw, 0);
    uint64_t wanted = sequence << CHUNK_BITS;
    for (size_t at = seek_chunk(salvage, sequence);
         at < salvage->chunk_count && salvage->chunks[at].key <= wanted; at++) {
        const struct chunk *chunk = &salvage->chunks[at];
        if (chunk->key < wanted)
            continue;
        if (read_at(salvage, buf_extend(raw, chunk->len), chunk->len, chunk->at))
            wanted++;
        else
            buf_truncate(raw, raw->len - chunk->len);
    }
    return raw->len && is_whole(buf_span(raw));
}

struct salvage *salvage_open(const struct folder *folder, const char *name, struct error *error)
{
    struct salvage *salvage = mem_alloc(1, sizeof *salvage);
    struct stat status = {0};
    salvage->path = mem_printf("%s/%s", folder->path, name);
    salvage->is_spare = strcmp(name, FOLDER_SPARE) == 0;
    salvage->fd = openat(folder->fd, name, O_RDONLY | O_CLOEXEC);
    if (salvage->fd < 0 ? errno != ENOENT : fstat(salvage->fd, &status) != 0)
        error_system(&salvage->error, EX_IOERR, "cannot open %s", salvage->path);
    salvage->page_count = (uint32_t)(status.st_size / PAGE_OCTETS);
    find_trees(salvage);
    name_trees(salvage);
    find_chunks(salvage);
    if (salvage->error.status == EX_OK || salvage_close(salvage, error))
        return salvage;
    return NULL;
}

bool salvage_close(struct salvage *salvage, struct error *error)
{
    if (!salvage)
        return true;
    bool sound = salvage->error.status == EX_OK;
    if (!sound)
        *error = salvage->error;
    if (salvage->fd >= 0)
        close(salvage->fd);
    free(salvage->chunks);
    free(salvage->notes);
    free(salvage->path);
    free(salvage);
    return sound;
}

uint64_t salvage_bad_pages(const struct salvage *salvage)
{
    return salvage->bad_pages;
}

bool salvage_is_whole(const struct salvage *salvage, enum table table)
{
    return salvage->is_whole[table];
}
