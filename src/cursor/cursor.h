/* The files "cursor" and "cursor-private", one for each half of a pull.  Each entry is a claim: all
 * that this peer received before that time, in that scope, has been handled.  Times are from the
 * peer's clock alone. */
#ifndef UNSEEN_CURSOR_CURSOR_H
#define UNSEEN_CURSOR_CURSOR_H

#include "base/buf.h"
#include "base/error.h"

struct cursor_entry {
    char address[272];
    uint64_t scope, token; /* see spool/origin.h */
    int64_t time;
    int64_t day_listed; /* when a listing last reached back over a day */
};

/* Zeroed, it is empty. */
struct cursor {
    struct cursor_entry *entries;
    size_t count;
};

/* Takes every entry that is sound.  False if anything else was there. */
bool cursor_parse(struct cursor *cursor, struct span text);
void cursor_format(const struct cursor *cursor, struct buf *out);

/* As cursor_parse.  No file is an empty cursor; one that cannot be read is a doubt, not a failure.
 */
bool cursor_load(struct cursor *cursor, const char *path, struct error *doubt);
bool cursor_save(const struct cursor *cursor, const char *path, struct error *error);
void cursor_free(struct cursor *cursor);

/* NULL if there is none.  Valid until the cursor changes. */
const struct cursor_entry *cursor_find(const struct cursor *cursor, const char *address);

/* Adds or replaces.  With a great many entries, the oldest makes way. */
void cursor_set(struct cursor *cursor, const struct cursor_entry *entry);

#endif
