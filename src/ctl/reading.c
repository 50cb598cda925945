#include "ctl/reading.h"

#include "private/opening.h"

bool reading_start(struct reading *reading, const struct invocation *run, bool with_private,
                   struct error *error)
{
    if (!viewer_load(&reading->viewer, &run->config, &run->log, error))
        return false;
    /* The user's address is for newsreaders, which cancel by it. */
    *reading->viewer.user_address = '\0';
    if (with_private)
        reading->viewer.reading_key = reading->key = opening_unlock(&run->config, true, error);
    return !with_private || reading->key;
}

void reading_end(struct reading *reading)
{
    viewer_free(&reading->viewer);
    reading_key_free(reading->key);
}
