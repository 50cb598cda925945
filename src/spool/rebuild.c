/* Most tables are copied row by row, from both of their copies, so one bad page costs them nothing.
 * Where a table has gaps all the same, as in a spool from before the spare copy, what is left of it
 * is made consistent, and whatever can be worked out or fetched again is. */
#include "spool/rebuild.h"

#include "base/clock.h"
#include "base/pack.h"
#include "spool/envelopes.h"
#include "spool/mail.h"
#include "spool/numbers.h"
#include "spool/origin.h"
#include "spool/relations.h"
#include "spool/review_mark.h"
#include "spool/table.h"

enum { TRANSACTION_OCTETS = 32 << 20 };

static void begin(struct rebuild *rebuild)
{
    rebuild->spool = session_open_to_fill(rebuild->state_dir, &rebuild->error);
}

static bool end(struct rebuild *rebuild)
{
    bool ended = rebuild->spool && spool_close(rebuild->spool, &rebuild->error);
    rebuild->spool = NULL;
    return ended;
}

bool rebuild_go_on(struct rebuild *rebuild)
{
    struct spool *spool = rebuild->spool;
    if (spool && (!spool_ok(spool) || spool->changed_octets >= TRANSACTION_OCTETS) && end(rebuild))
        begin(rebuild);
    return rebuild->spool != NULL;
}

bool rebuild_has_all(const struct rebuild *rebuild, enum table table)
{
    return salvage_is_whole(rebuild->main, table) ||
           (rebuild->spare_is_complete && table_has_spare(table));
}

static void note_counters(void *context, enum table table, struct span key, struct span value)
{
    struct rebuild *rebuild = context;
    if (table != TABLE_STATE || !span_is(key, SESSION_COUNTERS_ROW))
        return;
    rebuild->has_counters = true;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        rebuild->counters[i] = unpack_number(&value, 8);
}

static void survey(struct rebuild *rebuild)
{
    salvage_rows(rebuild->main, TABLE_STATE, note_counters, rebuild);
    if (!rebuild->has_counters)
        salvage_rows(rebuild->spare, TABLE_SPARE, note_counters, rebuild);
    bool is_upgraded =
        rebuild->counters[COUNTER_UPGRADES] == rebuild->spool->counters[COUNTER_UPGRADES];
    rebuild->spare_is_complete = is_upgraded && salvage_is_whole(rebuild->spare, TABLE_SPARE);
    rebuild->recovery->bad_pages =
        salvage_bad_pages(rebuild->main) + salvage_bad_pages(rebuild->spare);
    rebuild->found_damage =
        rebuild->recovery->bad_pages || (is_upgraded && !rebuild->spare_is_complete);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        rebuild->found_damage |= !salvage_is_whole(rebuild->main, table);
        rebuild->recovery->has_gaps |= table_has_spare(table) && !rebuild_has_all(rebuild, table);
    }
    rebuild->recovery->has_gaps |=
        !rebuild_has_all(rebuild, TABLE_HISTORY) && !rebuild_has_all(rebuild, TABLE_OVERVIEW);
}

static bool is_copied(const struct rebuild *rebuild, enum table table)
{
    switch (table) {
    case TABLE_HISTORY:
    case TABLE_BODIES:
    case TABLE_OVERVIEW:
    case TABLE_MEMBERS:
    case TABLE_SPARE:
        return false;
    /* The rows of these depend on each other.  A pull and a review make them anew. */
    case TABLE_DEFERRED:
        return rebuild->has_counters && rebuild_has_all(rebuild, table);
    case TABLE_LISTS:
        return rebuild_has_all(rebuild, table);
    /* Nothing would ever remove a refusal whose time is lost. */
    case TABLE_REFUSALS:
        return rebuild_has_all(rebuild, TABLE_FORGET);
    default:
        return true;
    }
}

static void copy_row(void *context, enum table table, struct span key, struct span value)
{
    struct rebuild *rebuild = context;
    if (!is_copied(rebuild, table) || !rebuild_go_on(rebuild))
        return;
    if (table == TABLE_RELATIONS)
        relations_restore(rebuild->spool, key, value);
    else if (table != TABLE_STATE || !span_is(key, SESSION_COUNTERS_ROW))
        table_put(rebuild->spool, table, key, value);
}

static void copy_tables(struct rebuild *rebuild)
{
    /* The counts of held articles and of upgrades come later. */
    static const enum counter kept[] = {COUNTER_SEQUENCE, COUNTER_GENERATION, COUNTER_GROUPS,
                                        COUNTER_ABSENT, COUNTER_NUMBER_FLOOR};
    uint64_t *counters = rebuild->spool->counters;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        counters[kept[i]] = rebuild->counters[kept[i]];
    if (is_copied(rebuild, TABLE_DEFERRED))
        counters[COUNTER_DEFERRED] = rebuild->counters[COUNTER_DEFERRED];
    salvage_rows(rebuild->spare, TABLE_SPARE, copy_row, rebuild);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (is_copied(rebuild, table))
            salvage_rows(rebuild->main, table, copy_row, rebuild);
}

static void finish(struct rebuild *rebuild)
{
    struct spool *spool = rebuild->spool;
    struct recovery *recovery = rebuild->recovery;
    if (recovery->has_gaps) {
        numbers_skip_ahead(spool, 0);
        envelopes_set_searched(spool, 0);
    }
    if (!rebuild_has_all(rebuild, TABLE_MAIL) || !rebuild_has_all(rebuild, TABLE_FILES))
        recovery->lost_letters = mail_mend(spool, clock_now());
    /* The review decides which articles get a spare copy. */
    if (!rebuild->spare_is_complete)
        review_mark_set(spool, &(struct review_mark){0});
    if (recovery->lost || recovery->has_gaps || !is_copied(rebuild, TABLE_DEFERRED))
        origin_forget_tokens(spool);
    recovery->letters = mail_list_count(spool, MAIL_MESSAGES);
    recovery->articles = articles_count(spool);
    /* Last, since the next session would go on with the upgrade. */
    spool->counters[COUNTER_UPGRADES] = rebuild->counters[COUNTER_UPGRADES];
}

bool rebuild_run(struct rebuild *rebuild, struct error *error)
{
    begin(rebuild);
    if (rebuild->spool) {
        survey(rebuild);
        copy_tables(rebuild);
    }
    if (rebuild_go_on(rebuild))
        rebuild_articles(rebuild);
    if (rebuild_go_on(rebuild))
        finish(rebuild);
    if (end(rebuild))
        return true;
    *error = rebuild->error;
    return false;
}
