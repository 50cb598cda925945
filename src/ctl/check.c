#include "ctl/check.h"

#include "base/commands.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/plural.h"
#include "ctl/ctl.h"
#include "ctl/output.h"
#include "files/store.h"
#include "ingest/batch.h"
#include "spool/articles.h"
#include "spool/audit.h"
#include "spool/file_uses.h"

/* By weight, since a manifest may take a hundred times its size once it is examined. */
enum { BATCH_WEIGHT = 4 << 20 };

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
            genuine = error_set(error, EX_IOERR, "%s is damaged: %s" SPOOL_REMEDY,
                                msgid_format(&batch->items[i]->id).text,
                                batch->items[i]->verdict.detail, commands_ctl());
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
        while (spool && more && batch.weight < BATCH_WEIGHT) {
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

static bool note_user(void *article, const struct file_use *use)
{
    *(struct msgid_text *)article = msgid_format(&use->article);
    return false;
}

static void report_damaged(const char *state_dir, const struct log *log, const char *path,
                           const struct blob_id *id)
{
    struct msgid_text article = {""};
    struct error unreported;
    struct spool *spool = spool_open_to_read(state_dir, &unreported);
    if (spool)
        file_uses_walk(spool, id, note_user, &article);
    if (spool && spool_close(spool, &unreported) && *article.text)
        log_error(log, "%s is damaged; remove it, and run: %s --article '%s'", path,
                  commands_pull(), article.text);
    else
        log_error(log, "%s is damaged; remove it", path);
}

static bool check_files(const char *state_dir, const struct log *log, uint64_t *count,
                        struct error *error)
{
    struct store_list list;
    struct buf octets = {0};
    uint64_t damaged = 0;
    bool read = store_list(state_dir, false, &list, error);
    for (size_t i = 0; read && i < list.count; i++) {
        const struct stored *item = &list.items[i];
        struct path path = store_path(state_dir, item->part, &item->blob.id);
        enum store_status status = store_read_path(path.text, &item->blob.id, &octets, error);
        if (status == STORE_DAMAGED && log)
            report_damaged(state_dir, log, path.text, &item->blob.id);
        damaged += status == STORE_DAMAGED;
        *count += status == STORE_READ;
        read = status != STORE_FAILED;
    }
    buf_free(&octets);
    free(list.items);
    return read && (!damaged || error_set(error, EX_IOERR, "the articles are sound, but not %s",
                                          plural(damaged, "attached file").text));
}

bool check_state(const char *state_dir, const struct log *log, struct check_counts *counts,
                 struct error *error)
{
    *counts = (struct check_counts){0};
    return check_tables(state_dir, error) && check_articles(state_dir, &counts->articles, error) &&
           check_files(state_dir, log, &counts->files, error);
}

static bool check(struct invocation *run, struct error *error)
{
    struct check_counts counts;
    bool sound = check_state(run->config.state_dir, &run->log, &counts, error);
    if (sound)
        output_say(run, "%s%s%s, no damage", plural(counts.articles, "article").text,
                   counts.files ? " and " : "",
                   counts.files ? plural(counts.files, "file").text : "");
    return sound;
}

const struct program ctl_check = {
    CTL_PROGRAM, "check",
    .summary = "Checks every page of the spool, its indexes, every article's signature,\n"
               "and every attached file's hash.",
    .run = check};
