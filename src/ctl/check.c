#include "ctl/ctl.h"

#include "base/parallel.h"
#include "ingest/batch.h"
#include "spool/articles.h"
#include "spool/audit.h"

#include <inttypes.h>
#include <stdio.h>

enum { BATCH_OCTETS = 2 << 20 };

static void examine_one(void *batch, size_t index)
{
    candidate_examine(((struct batch *)batch)->items[index], false);
}

static bool all_genuine(struct batch *batch, struct error *error)
{
    bool genuine = true;
    parallel_for(batch->count, examine_one, batch);
    for (size_t i = 0; i < batch->count && genuine; i++)
        if (!verdict_ok(batch->items[i]->verdict))
            genuine =
                error_set(error, EX_IOERR, "%s is damaged: %s; see RECOVERY in unseen(7)",
                          msgid_format(&batch->items[i]->id).text, batch->items[i]->verdict.detail);
    batch_free(batch);
    return genuine;
}

/* A session for each batch, so that a pull need not wait for the signatures. */
static bool check_articles(const char *state_dir, uint64_t *count, struct error *error)
{
    uint64_t sequence = 0;
    for (bool more = true; more;) {
        struct batch batch = {0};
        struct spool *spool = spool_open_to_read(state_dir, error);
        while (spool && more && batch.octets < BATCH_OCTETS) {
            struct held held;
            more = articles_load_next(spool, &sequence, &held);
            if (more)
                batch_add(&batch, candidate_new(&held.entry.id, buf_span(&held.raw)));
            articles_release(&held);
        }
        *count += batch.count;
        if (!spool || !spool_close(spool, error) || !all_genuine(&batch, error)) {
            batch_free(&batch);
            return false;
        }
    }
    return true;
}

static bool check_tables(const char *state_dir, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (spool)
        audit_spool(spool);
    return spool && spool_close(spool, error);
}

int ctl_check(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM, "check",
        .summary = "Checks every page of the spool, its indexes, and every article's signature."};
    struct invocation run;
    struct error error;
    uint64_t count = 0;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    if (!check_tables(run.config.state_dir, &error) ||
        !check_articles(run.config.state_dir, &count, &error))
        return options_finish(&run, log_failure(&run.log, &error));
    if (run.log.level >= LOG_LEVEL_NOTICE)
        printf("%" PRIu64 " articles, no damage\n", count);
    return options_finish(&run, EX_OK);
}
