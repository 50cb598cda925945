#include "spool/upgrade.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/pack.h"
#include "spool/file_uses.h"
#include "spool/list_channel.h"
#include "spool/machinery.h"
#include "spool/overview.h"
#include "spool/reports.h"
#include "spool/table.h"

#include <errno.h>

/* Format 1 did not record which articles have files. */
static void note_files(struct spool *spool, const struct held *held)
{
    file_uses_add(spool, held->entry.group, &held->article);
}

/* Format 1 served Markdown, long lines, origins and link cards as they were, so its overview does
 * not say that they need their bodies.  Nor did it note the groups that councils name. */
static void renew_for_reading(struct spool *spool, const struct held *held)
{
    if (held->entry.number)
        overview_renew(spool, held);
    machinery_note(spool, &held->entry, &held->article);
}

/* Format 2 did not note which chat lines make a run. */
static void note_chat_runs(struct spool *spool, const struct held *held)
{
    if (held->entry.number && held->entry.kind == KIND_CHAT)
        overview_renew(spool, held);
}

/* Format 2 held spam reports, labels and hierarchies' lists, but did not read them. */
static void note_reports(struct spool *spool, const struct held *held)
{
    reports_add(spool, &held->entry, &held->article);
    list_channel_note(spool, &held->entry, &held->article);
}

/* A spool counts the steps that it has been through, so add at the end and remove none. */
static const struct upgrade_step steps[] = {
    {.article = note_files},
    {.article = renew_for_reading},
    {.row = upgrade_relations_rank, .table = TABLE_RELATIONS},
    {.row = upgrade_relations_decide, .table = TABLE_GROUPS},
    {.article = note_chat_runs},
    {.article = note_reports},
    {.article = upgrade_spare_manifests},
    {.next = upgrade_spare_rows},
    {.next = upgrade_clear_pages},
    {.row = upgrade_refusal_codes, .table = TABLE_REFUSALS},
    {.next = upgrade_take_notices},
    {0},
};
enum { STEP_COUNT = COUNT_OF(steps) - 1 };

/* Other processes get the lock between transactions, and help with the work. */
enum { TRANSACTION_TICKS = 500 };

/* The row of the table "state" that holds the last key that the current step is done with. */
#define POSITION SPAN("upgrade")

void upgrade_mark_current(struct spool *spool)
{
    spool->counters[COUNTER_TABLES] = TABLE_COUNT;
    spool->counters[COUNTER_UPGRADES] = STEP_COUNT;
}

bool upgrade_is_due(const struct spool *spool)
{
    return spool->env && (spool->counters[COUNTER_TABLES] < TABLE_COUNT ||
                          spool->counters[COUNTER_UPGRADES] != STEP_COUNT);
}

/* Each of these two converts what comes after position, and moves that.  False at the end. */
static bool convert_article(struct spool *spool, const struct upgrade_step *step,
                            struct buf *position)
{
    struct span last = buf_span(position);
    uint64_t sequence = unpack_number(&last, SEQUENCE_WIDTH);
    struct held held;
    bool found = articles_load_next(spool, &sequence, &held);
    if (found)
        step->article(spool, &held);
    articles_release(&held);
    buf_truncate(position, 0);
    pack_number(position, sequence, SEQUENCE_WIDTH);
    return found;
}

static bool convert_row(struct spool *spool, const struct upgrade_step *step, struct buf *position)
{
    struct scan scan = table_scan_after(spool, step->table, buf_span(position), 0);
    if (!table_next(&scan))
        return false;
    struct buf value = {0};
    buf_truncate(position, 0);
    buf_add(position, scan.key);
    buf_add(&value, scan.value);
    table_end(&scan);
    step->row(spool, buf_span(position), buf_span(&value));
    buf_free(&value);
    return true;
}

static bool has_room(const struct spool *spool, size_t room, int64_t deadline)
{
    return spool_ok(spool) && spool->changed_octets < room && clock_ticks() < deadline;
}

/* Does as much of the current step as fits one transaction.  Returns the part of it that is done,
 * or 0 if the next step's turn has come. */
static double advance(struct spool *spool, size_t room, int64_t deadline)
{
    const struct upgrade_step *step = &steps[spool->counters[COUNTER_UPGRADES]];
    struct buf position = {0};
    buf_add(&position, table_read(spool, TABLE_STATE, POSITION));
    bool more;
    do
        more = step->next ? step->next(spool, &position)
                          : (step->article ? convert_article : convert_row)(spool, step, &position);
    while (more && has_room(spool, room, deadline));
    double part = 0;
    if (more) {
        table_put(spool, TABLE_STATE, POSITION, buf_span(&position));
        if (!step->next)
            part = table_part_below(spool, step->article ? TABLE_BODIES : step->table,
                                    buf_span(&position));
    } else {
        table_delete(spool, TABLE_STATE, POSITION);
        session_flush_groups(spool); /* the next step may read their rows */
        spool->counters[COUNTER_UPGRADES]++;
    }
    buf_free(&position);
    return part;
}

/* Returns how many steps are done, with a fraction. */
static double work(struct spool *spool, size_t room)
{
    int64_t deadline = clock_ticks() + TRANSACTION_TICKS;
    double part = 0;
    if (spool->counters[COUNTER_UPGRADES] > STEP_COUNT)
        session_damaged(spool, "it is newer than its file \"format\" says");
    else if (spool->counters[COUNTER_TABLES] < TABLE_COUNT)
        table_create_new(spool);
    else
        for (bool more = true; more && upgrade_is_due(spool);
             more = has_room(spool, room, deadline))
            part = advance(spool, room, deadline);
    return (double)spool->counters[COUNTER_UPGRADES] + part;
}

bool upgrade_run(const char *state_dir, struct error *error)
{
    /* Any command may be the one that meets the old spool, and none should seem to hang. */
    const struct log log = {program_invocation_short_name, LOG_LEVEL_NOTICE};
    bool ok = true;
    for (bool due = true; ok && due;) {
        /* It may use the reserve, or a full disk could never be freed by expiry after an update. */
        size_t room;
        struct spool *spool = session_open_with_reserve(state_dir, false, &room, error);
        if (spool) {
            log_progress(&log, "Upgrading the spool", work(spool, room), STEP_COUNT, -1);
            due = upgrade_is_due(spool);
        }
        ok = spool && spool_close(spool, error);
    }
    log_progress_end(&log);
    return ok || error_wrap(error, "cannot finish upgrading the spool");
}
