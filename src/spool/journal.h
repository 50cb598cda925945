/* The file "last-pull": how each peer's last pull went, by our clock.  It is for people; no pull
 * depends on it. */
#ifndef UNSEEN_SPOOL_JOURNAL_H
#define UNSEEN_SPOOL_JOURNAL_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

/* A time of 0 is never.  The strings belong to the journal, and are "" if there are none. */
struct journal_entry {
    int64_t tried, completed, failed;
    const char *result; /* of the last try */
    const char *error;  /* of the last failure */
};

/* Never NULL: a file that is missing or unreadable is an empty journal.  Release with json_decref.
 */
json_t *journal_load(const char *state_dir);
bool journal_save(json_t *journal, const char *state_dir, struct error *error);

struct journal_entry journal_find(const json_t *journal, const char *address);

/* error is NULL unless the pull failed. */
void journal_note(json_t *journal, const char *address, int64_t now, const char *result,
                  const char *error);

#endif
