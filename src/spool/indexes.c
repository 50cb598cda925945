#include "spool/indexes.h"

#include "base/pack.h"
#include "spool/ranked.h"
#include "spool/session.h"

static struct ranked cancel_row(const struct msgid *target, uint32_t group,
                                const struct key *author)
{
    struct ranked row = {.kind = RANKED_CANCEL, .subject = *target};
    if (group)
        packed_add_number(&row.rank, group, 4);
    if (group && author)
        packed_add_octets(&row.rank, author, KEY_SIZE);
    return row;
}

void indexes_add_cancel(struct spool *spool, const struct msgid *target, const struct entry *cancel)
{
    struct ranked row = cancel_row(target, cancel->group, &cancel->author);
    row.owner = cancel->id;
    ranked_put(spool, &row);
}

bool indexes_has_cancel(struct spool *spool, const struct msgid *target, uint32_t group,
                        const struct key *author)
{
    struct ranked row = cancel_row(target, group, author);
    return ranked_first(spool, &row);
}

void indexes_add_share(struct spool *spool, const struct msgid *sharer, const struct entry *share)
{
    struct ranked row = {RANKED_SHARE, *sharer, .owner = share->id};
    packed_add_number(&row.rank, share->group, 4);
    ranked_put(spool, &row);
}

uint32_t indexes_next_shared_into(struct spool *spool, const struct msgid *sharer, uint32_t after)
{
    struct ranked row = {.kind = RANKED_SHARE, .subject = *sharer};
    packed_add_number(&row.rank, after + 1, 4);
    if (!ranked_seek(spool, &row))
        return 0;
    struct span rank = packed_span(&row.rank);
    return (uint32_t)unpack_number(&rank, 4);
}

/* The newest epoch ranks first. */
static struct ranked epoch_row(enum ranked_kind kind, const struct msgid *group, uint64_t number)
{
    struct ranked row = {.kind = kind, .subject = *group};
    packed_add_number(&row.rank, ~number, 8);
    return row;
}

static uint64_t number_of(const struct ranked *row)
{
    struct span rank = packed_span(&row->rank);
    return ~unpack_number(&rank, 8);
}

void indexes_add_epoch(struct spool *spool, const struct msgid *group, const struct epoch *epoch,
                       const struct entry *update)
{
    struct ranked row = epoch_row(RANKED_EPOCH, group, epoch->number);
    row.owner = update->id;
    packed_add_number(&row.rank, ~update->sequence, SEQUENCE_WIDTH);
    packed_add_octets(&row.value, &epoch->member_key, KEY_SIZE);
    ranked_put(spool, &row);
    if (epoch->closes_previous && epoch->number) {
        row = epoch_row(RANKED_EPOCH_END, group, epoch->number - 1);
        row.owner = update->id;
        ranked_put(spool, &row);
    }
}

bool indexes_find_epoch(struct spool *spool, const struct msgid *group, uint64_t number,
                        struct key *member_key)
{
    struct ranked row = epoch_row(RANKED_EPOCH, group, number);
    if (!ranked_first(spool, &row))
        return false;
    struct span value = packed_span(&row.value);
    unpack_octets(&value, member_key, KEY_SIZE);
    return true;
}

bool indexes_newest_epoch(struct spool *spool, const struct msgid *group, struct epoch *epoch)
{
    struct ranked newest = {.kind = RANKED_EPOCH, .subject = *group};
    if (!ranked_first(spool, &newest))
        return false;
    *epoch = (struct epoch){.number = number_of(&newest)};
    return indexes_find_epoch(spool, group, epoch->number, &epoch->member_key);
}

bool indexes_epoch_is_over(struct spool *spool, const struct msgid *group, uint64_t number,
                           struct msgid *ended_by)
{
    struct ranked newest = {.kind = RANKED_EPOCH, .subject = *group};
    if (!ranked_first(spool, &newest) || number_of(&newest) <= number)
        return false;
    struct ranked end = epoch_row(RANKED_EPOCH_END, group, number);
    struct ranked next_but_one = epoch_row(RANKED_EPOCH, group, number + 2);
    bool closed = ranked_first(spool, &end);
    *ended_by = closed                               ? end.owner
                : ranked_first(spool, &next_but_one) ? next_but_one.owner
                                                     : newest.owner;
    return closed || number_of(&newest) - number > 1;
}

void indexes_add_last_epochs(struct spool *spool, const struct msgid *group,
                             struct msgid_list *updates)
{
    struct ranked row = {.kind = RANKED_EPOCH, .subject = *group};
    bool found = ranked_first(spool, &row);
    for (uint64_t newest = number_of(&row); found && newest - number_of(&row) <= 1;
         found = ranked_next(spool, &row, 0))
        msgid_list_add(updates, row.owner);
}
