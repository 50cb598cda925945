#include "spool/left_out.h"

#include "base/pack.h"
#include "spool/table.h"

#define ROW "left out" /* of the table "state"; then the group's index */

/* Not in the session's scratch buffer, which the caller of articles_find may be using. */
static struct buf key_of(uint32_t group)
{
    struct buf key = {0};
    buf_add_text(&key, ROW);
    pack_number(&key, group, 4);
    return key;
}

void left_out_add(struct spool *spool, const struct group *group)
{
    struct buf key = key_of(group->index);
    table_put(spool, TABLE_STATE, buf_span(&key), SPAN(""));
    buf_free(&key);
}

void left_out_remove(struct spool *spool, const struct group *group)
{
    struct buf key = key_of(group->index);
    table_delete(spool, TABLE_STATE, buf_span(&key));
    buf_free(&key);
}

bool left_out_has(struct spool *spool, uint32_t group)
{
    struct buf key = key_of(group);
    struct span nothing;
    bool found = table_get(spool, TABLE_STATE, buf_span(&key), &nothing);
    buf_free(&key);
    return found;
}
