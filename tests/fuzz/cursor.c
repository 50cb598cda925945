/* A cursor file, as it is and with a true check added to each line but the first. */
#include "fuzz.h"

#include "base/encoding.h"
#include "crypto/hash.h"
#include "cursor/cursor.h"

enum { CHECK_OCTETS = 4 };

static void require_round_trip(struct span text)
{
    struct cursor cursor = {0}, again = {0};
    struct buf written = {0};
    cursor_parse(&cursor, text);
    cursor_format(&cursor, &written);
    FUZZ_REQUIRE(cursor_parse(&again, buf_span(&written)) && again.count == cursor.count);
    for (size_t i = 0; i < cursor.count; i++) {
        const struct cursor_entry *entry = &cursor.entries[i];
        const struct cursor_entry *read = cursor_find(&again, entry->address);
        FUZZ_REQUIRE(read && read->scope == entry->scope && read->token == entry->token);
        FUZZ_REQUIRE(read->time == entry->time && read->day_listed == entry->day_listed);
    }
    cursor_free(&cursor);
    cursor_free(&again);
    buf_free(&written);
}

void fuzz_cursor(struct span input)
{
    struct buf checked = {0};
    require_round_trip(input);
    for (struct span line; span_next_line(&input, &line); buf_add_char(&checked, '\n')) {
        struct hash hash = hash_of(line);
        bool first = !checked.len;
        buf_add(&checked, line);
        if (!first)
            encoding_add_hex(&checked, hash.octets, CHECK_OCTETS);
    }
    require_round_trip(buf_span(&checked));
    buf_free(&checked);
}
