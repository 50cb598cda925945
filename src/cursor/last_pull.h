/* The file "last-pull": how each peer's last pull went, by our clock.  It is for people; no pull
 * depends on it. */
#ifndef UNSEEN_CURSOR_LAST_PULL_H
#define UNSEEN_CURSOR_LAST_PULL_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

/* A time of 0 is never.  The strings belong to the record, and are "" if there are none. */
struct last_pull_entry {
    int64_t tried, completed, failed;
    const char *result; /* of the last try */
    const char *error;  /* of the last failure */
};

/* Never NULL: a file that is missing or unreadable is an empty record.  Release with json_decref.
 */
json_t *last_pull_load(const char *state_dir);
bool last_pull_save(json_t *record, const char *state_dir, struct error *error);

struct last_pull_entry last_pull_find(const json_t *record, const char *address);

/* error is NULL unless the pull failed. */
void last_pull_note(json_t *record, const char *address, int64_t now, const char *result,
                    const char *error);

#endif
