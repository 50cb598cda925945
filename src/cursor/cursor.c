#include "cursor/cursor.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/limits.h"
#include "crypto/hash.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_LINE "unseen-cursor 1"
enum { MAX_OCTETS = LIMIT_CURSOR_ENTRIES * 512, CHECK_OCTETS = 4 };

/* A time with one digit spoiled is still a time, and would make us skip articles. */
static bool is_checked(struct span line, struct span check)
{
    uint8_t stated[CHECK_OCTETS];
    struct hash hash = hash_of(span_head(line, (size_t)(check.data - line.data)));
    return encoding_from_hex(check, stated, sizeof stated) &&
           memcmp(stated, hash.octets, sizeof stated) == 0;
}

static bool parse_entry(struct span line, struct cursor_entry *entry)
{
    struct span rest = line, words[6];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!span_next_word(&rest, &words[i]))
            return false;
    if (words[0].len >= sizeof entry->address || span_has(words[0], '\0'))
        return false;
    memcpy(entry->address, words[0].data, words[0].len);
    return span_to_number(words[1], UINT64_MAX, &entry->scope) &&
           span_to_number(words[2], UINT64_MAX, &entry->token) &&
           clock_parse_compact(words[3], &entry->time) &&
           clock_parse_compact(words[4], &entry->day_listed) && is_checked(line, words[5]);
}

bool cursor_parse(struct cursor *cursor, struct span text)
{
    struct span line;
    if (!span_next_line(&text, &line) || !span_is(line, FIRST_LINE))
        return false;
    bool sound = true;
    while (span_next_line(&text, &line)) {
        struct cursor_entry entry = {0};
        if (parse_entry(line, &entry))
            cursor_set(cursor, &entry);
        else if (line.len)
            sound = false;
    }
    return sound;
}

void cursor_format(const struct cursor *cursor, struct buf *out)
{
    buf_add_text(out, FIRST_LINE "\n");
    for (size_t i = 0; i < cursor->count; i++) {
        const struct cursor_entry *entry = &cursor->entries[i];
        size_t start = out->len;
        buf_printf(out, "%s %" PRIu64 " %" PRIu64 " %s %s ", entry->address, entry->scope,
                   entry->token, clock_format_compact(entry->time).text,
                   clock_format_compact(entry->day_listed).text);
        struct hash hash = hash_of(span_skip(buf_span(out), start));
        encoding_add_hex(out, hash.octets, CHECK_OCTETS);
        buf_add_char(out, '\n');
    }
}

bool cursor_load(struct cursor *cursor, const char *path, struct error *doubt)
{
    struct buf text = {0};
    enum file_status status = file_read(path, MAX_OCTETS, &text, doubt);
    bool sound = status == FILE_MISSING;
    if (status == FILE_READ)
        sound =
            cursor_parse(cursor, buf_span(&text)) ||
            error_set(doubt, EX_IOERR, "cannot read %s: it is damaged, or of a newer format", path);
    buf_free(&text);
    return sound;
}

bool cursor_save(const struct cursor *cursor, const char *path, struct error *error)
{
    struct buf text = {0};
    cursor_format(cursor, &text);
    bool saved = file_replace(path, buf_span(&text), error);
    buf_free(&text);
    return saved;
}

void cursor_free(struct cursor *cursor)
{
    free(cursor->entries);
    *cursor = (struct cursor){0};
}

const struct cursor_entry *cursor_find(const struct cursor *cursor, const char *address)
{
    for (size_t i = 0; i < cursor->count; i++)
        if (strcmp(cursor->entries[i].address, address) == 0)
            return &cursor->entries[i];
    return NULL;
}

int64_t cursor_latest(const struct cursor *cursor)
{
    int64_t latest = 0;
    for (size_t i = 0; i < cursor->count; i++)
        latest = cursor->entries[i].time > latest ? cursor->entries[i].time : latest;
    return latest;
}

void cursor_set(struct cursor *cursor, const struct cursor_entry *entry)
{
    const struct cursor_entry *known = cursor_find(cursor, entry->address);
    size_t place = known ? (size_t)(known - cursor->entries) : cursor->count;
    if (place == LIMIT_CURSOR_ENTRIES) {
        place = 0;
        for (size_t i = 1; i < LIMIT_CURSOR_ENTRIES; i++)
            place = cursor->entries[i].time < cursor->entries[place].time ? i : place;
    } else if (!known) {
        cursor->entries = mem_grow(cursor->entries, cursor->count++, sizeof *entry);
    }
    cursor->entries[place] = *entry;
}
