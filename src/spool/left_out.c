#include "spool/left_out.h"

#include "spool/ranked.h"
#include "spool/table.h"

#define ROW "left out" /* of the table "state"; then the group's index */

/* Not in the session's scratch buffer, which the caller of articles_find may be using. */
static struct packed key_of(uint32_t group)
{
    struct packed key = {strlen(ROW), ROW};
    packed_add_number(&key, group, 4);
    return key;
}

void left_out_add(struct spool *spool, const struct group *group)
{
    struct packed key = key_of(group->index);
    table_put(spool, TABLE_STATE, packed_span(&key), SPAN(""));
}

void left_out_remove(struct spool *spool, const struct group *group)
{
    struct packed key = key_of(group->index);
    table_delete(spool, TABLE_STATE, packed_span(&key));
}

bool left_out_has(struct spool *spool, uint32_t group)
{
    struct packed key = key_of(group);
    return table_has(spool, TABLE_STATE, packed_span(&key));
}
