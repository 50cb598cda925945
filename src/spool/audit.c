#include "spool/audit.h"

#include "base/pack.h"
#include "spool/articles.h"
#include "spool/deferred.h"
#include "spool/overview.h"
#include "spool/table.h"

static void require(struct spool *spool, bool condition, const char *fault)
{
    if (!condition)
        session_damaged(spool, fault);
}

static void audit_pages(struct spool *spool, const char *file)
{
    DB *db;
    /* verify also releases the handle. */
    if (spool->env && spool_ok(spool) &&
        session_check(spool, db_create(&db, spool->env, 0), "check"))
        session_check(spool, db->verify(db, file, NULL, NULL, 0), "check");
}

#define SPARE_DIFFERS "its spare copy differs from its tables"

static struct scan scan_spare(struct spool *spool, enum table table)
{
    return table_scan(spool, TABLE_SPARE, table_spare_key(spool, table, SPAN("")));
}

static void audit_spare(struct spool *spool, enum table table)
{
    struct scan copy = scan_spare(spool, table);
    for (struct scan scan = table_scan(spool, table, SPAN("")); table_next(&scan);)
        require(spool,
                !table_row_has_spare(table, scan.key) ||
                    (table_next(&copy) && span_equal(copy.key, scan.key) &&
                     span_equal(copy.value, scan.value)),
                SPARE_DIFFERS);
    require(spool, !table_next(&copy), SPARE_DIFFERS);
    table_end(&copy);
}

static void audit_spare_bodies(struct spool *spool)
{
    struct span chunk;
    for (struct scan copy = scan_spare(spool, TABLE_BODIES); table_next(&copy);)
        require(spool,
                table_get(spool, TABLE_BODIES, copy.key, &chunk) && span_equal(chunk, copy.value),
                SPARE_DIFFERS);
}

struct census {
    struct spool *spool;
    const struct group *group;
    uint64_t held, numbered;
};

static bool audit_row(void *context, const struct overview *row)
{
    struct census *census = context;
    struct entry entry;
    require(census->spool,
            articles_find(census->spool, &row->id, &entry) && entry.group == census->group->index &&
                entry.number == row->number && row->number <= census->group->high,
            "an overview row does not match history");
    census->numbered++;
    return true;
}

static void audit_group(struct census *census, struct group *group)
{
    struct spool *spool = census->spool;
    struct msgid_list members = {0};
    uint64_t numbered = 0;
    articles_dated_before(spool, group, INT64_MAX, SIZE_MAX, &members);
    for (size_t i = 0; i < members.count; i++) {
        struct entry entry = {0};
        require(spool,
                articles_find(spool, &members.items[i], &entry) && entry.fate == FATE_HELD &&
                    entry.group == group->index,
                "a group lists an article that it does not hold");
        numbered += entry.number > 0;
    }
    require(spool, !group->has_manifest || msgid_list_has(&members, &group->manifest_id),
            "a group's manifest is missing");
    census->held += members.count;
    census->group = group;
    census->numbered = 0;
    overview_walk(spool, group, 0, audit_row, census);
    require(spool, census->numbered == numbered && numbered == group->count,
            "a group's overview is not complete");
    free(members.items);
}

static uint64_t count_held_in_history(struct spool *spool)
{
    uint64_t held = 0;
    for (struct scan scan = table_scan(spool, TABLE_HISTORY, SPAN("")); table_next(&scan);)
        held += unpack_number(&scan.value, 1) == FATE_HELD;
    return held;
}

static uint64_t count_bodies(struct spool *spool)
{
    uint64_t bodies = 0;
    for (struct scan scan = table_scan(spool, TABLE_BODIES, SPAN("")); table_next(&scan);)
        bodies += scan.key.len && scan.key.data[scan.key.len - 1] == 0;
    return bodies;
}

static bool count_deferral(void *count, const struct deferral *deferral)
{
    (void)deferral;
    ++*(uint64_t *)count;
    return true;
}

void audit_spool(struct spool *spool)
{
    struct census census = {.spool = spool};
    uint64_t deferred = 0, held = articles_count(spool);
    audit_pages(spool, FOLDER_DATABASE);
    audit_pages(spool, FOLDER_SPARE);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (table_has_spare(table))
            audit_spare(spool, table);
    audit_spare_bodies(spool);
    for (struct group *group = groups_next(spool, ""); group;
         group = groups_next(spool, group->id.text))
        audit_group(&census, group);
    require(spool,
            census.held == held && count_held_in_history(spool) == held &&
                count_bodies(spool) == held,
            "its tables disagree on how many articles it holds");
    deferred_walk(spool, NULL, count_deferral, &deferred);
    require(spool, deferred == deferred_count(spool), "a deferred article is missing");
}
