#include "spool/old_numbers.h"

#include "base/pack.h"
#include "spool/table.h"

static struct span key_of(struct spool *spool, uint32_t group, uint32_t number)
{
    struct buf *key = table_key(spool);
    pack_number(key, group, 4);
    pack_number(key, number, 4);
    return buf_span(key);
}

bool old_numbers_find(struct spool *spool, const struct group *group, uint32_t number,
                      struct msgid *id)
{
    struct span record;
    if (!table_get(spool, TABLE_OLD_NUMBERS, key_of(spool, group->index, number), &record))
        return false;
    unpack_octets(&record, id, MSGID_SIZE);
    return true;
}

void old_numbers_add(struct spool *spool, const struct entry *replaced, int64_t remember_until)
{
    table_put_until(spool, TABLE_OLD_NUMBERS, key_of(spool, replaced->group, replaced->number),
                    msgid_span(&replaced->id), remember_until);
}
