/* The files "cursor" and "cursor-private", one for each half of a pull.  An entry says that every
 * article which the peer received before that time has been handled, under the settings that scope
 * stands for.  Times are from the peer's clock alone. */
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

/* As cursor_parse.  A missing file is an empty cursor.  After false, *doubt says what was wrong,
 * and the pull can go on with a longer listing. */
bool cursor_load(struct cursor *cursor, const char *path, struct error *doubt);
bool cursor_save(const struct cursor *cursor, const char *path, struct error *error);
void cursor_free(struct cursor *cursor);

/* NULL if there is none.  Valid until the cursor changes. */
const struct cursor_entry *cursor_find(const struct cursor *cursor, const char *address);

/* The latest time that any peer has stated at a completed pull; 0 if none has. */
int64_t cursor_latest(const struct cursor *cursor);

/* Adds or replaces.  With a great many entries, the oldest makes way. */
void cursor_set(struct cursor *cursor, const struct cursor_entry *entry);

#endif
