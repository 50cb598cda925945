/* Berkeley DB 5.3 needs care, all of it measured:
 *  - Shared environments hang after a kill, so ours are private, under our own lock.
 *  - A commit can report success after its log write failed, so we flush the log and check that,
 *    and watch the writes ourselves (disk.h).
 *  - Only pages of 4 KB survive a torn write.
 *
 * Its manual asks for its own locking when several tables in one file are written, and for no more
 * than one handle on a private environment.  Both rules guard against two users of the pages at
 * once, and our lock rules that out, between threads as between processes: a writer is alone, in
 * one transaction, and readers side by side change no page and share no memory. */
#include "spool/session.h"

#include "base/commands.h"
#include "base/file.h"
#include "base/pack.h"
#include "spool/backup_mark.h"
#include "spool/disk.h"
#include "spool/replacement.h"
#include "spool/table.h"
#include "spool/upgrade.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    WRITER_CACHE = 12 << 20,
    READER_CACHE = 3 << 20,
    LOG_BUFFER = 256 << 10,
    SHRINK_OCTETS = 4 << 20,
    SHRINK_OCTETS_CRAMPED = 128 << 10,
};

/* Each session fills up its last log file (see start_new_log), so they are small. */
enum { LOG_FILE_LARGE = 1 << 20, LOG_FILE_SMALL = 256 << 10, LOG_FILE_AT_REST = 64 << 10 };

/* How a session writes. */
struct writing {
    size_t octets; /* about how much it changes */
    bool moves_pages;
};

bool spool_ok(const struct spool *spool)
{
    return spool->error.status == EX_OK;
}

bool session_check(struct spool *spool, int result, const char *action)
{
    if (!spool_ok(spool) || (!result && !disk_failure()))
        return spool_ok(spool) || !result;
    const char *path = spool->folder.path;
    if (disk_failure() || result == ENOSPC)
        return error_set(&spool->error, EX_IOERR, "cannot write to %s: %s", path,
                         strerror(disk_failure() ? disk_failure() : result));
    /* The library calls the spool broken even when libc only lacked memory. */
    if (result == ENOMEM || strstr(spool->complaint, strerror(ENOMEM)))
        return error_set(&spool->error, EX_IOERR, "cannot %s %s: %s", action, path,
                         strerror(ENOMEM));
    /* Its own codes are negative.  Other numbers, such as EACCES, say nothing of the contents. */
    spool->is_damaged = result < 0 || result == EINVAL || result == ENOENT || result == EIO;
    if (!spool->is_damaged)
        return error_set(&spool->error, EX_IOERR, "cannot %s %s: %s", action, path,
                         strerror(result));
    return error_set(&spool->error, EX_IOERR, "cannot %s %s: %s%s%s" SPOOL_REMEDY, action, path,
                     spool->complaint, *spool->complaint ? ": " : "", db_strerror(result),
                     commands_ctl());
}

void session_damaged(struct spool *spool, const char *what)
{
    if (!spool_ok(spool))
        return;
    spool->is_damaged = true;
    error_set(&spool->error, EX_IOERR, "%s is damaged: %s" SPOOL_REMEDY, spool->folder.path, what,
              commands_ctl());
}

static void note_complaint(const DB_ENV *env, const char *prefix, const char *message)
{
    (void)prefix;
    struct spool *spool = env->app_private;
    if (!*spool->complaint)
        snprintf(spool->complaint, sizeof spool->complaint, "%s", message);
}

static void open_environment(struct spool *spool, bool recover, size_t octets)
{
    disk_begin(recover);
    if (!session_check(spool, db_env_create(&spool->env, 0), "open"))
        return;
    DB_ENV *env = spool->env;
    env->app_private = spool;
    env->set_errcall(env, note_complaint);
    uint32_t flags = DB_CREATE | DB_PRIVATE | DB_INIT_MPOOL;
    /* Pages of a mapped file would escape their checksums. */
    int result = env->set_flags(env, DB_NOMMAP, 1);
    if (!result)
        result = env->set_cachesize(env, 0, spool->writing ? WRITER_CACHE : READER_CACHE, 1);
    if (spool->writing) {
        /* Recovery rewrites the rest of the log file even when there is nothing to recover. */
        flags |= DB_INIT_LOG | DB_INIT_TXN | (recover ? DB_RECOVER : 0);
        result = result ? result : env->set_lg_bsize(env, LOG_BUFFER);
        uint32_t log_file = octets > LOG_FILE_LARGE ? LOG_FILE_LARGE : LOG_FILE_SMALL;
        result = result ? result : env->set_lg_max(env, log_file);
    }
    session_check(spool, result ? result : env->open(env, spool->folder.path, flags, 0600), "open");
    *spool->complaint = '\0';
}

static void begin(struct spool *spool, uint32_t flags)
{
    if (spool_ok(spool) && spool->writing)
        session_check(spool, spool->env->txn_begin(spool->env, NULL, &spool->txn, flags),
                      "write to");
    if (spool_ok(spool) && table_prepare(spool))
        upgrade_mark_current(spool);
    struct span record;
    if (table_get(spool, TABLE_STATE, SPAN(SESSION_COUNTERS_ROW), &record))
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            spool->counters[i] = spool->counters_read[i] = unpack_number(&record, 8);
}

static uint32_t current_log_file(struct spool *spool)
{
    DB_LOG_STAT *status;
    if (!session_check(spool, spool->env->log_stat(spool->env, &status, 0), "write to"))
        return 0;
    uint32_t number = status->st_cur_file;
    free(status);
    return number;
}

/* The log holds all that was stored or deleted, and the library never removes its newest file.  Nor
 * can it be told to start another, so that one is filled up with blank records. */
static bool start_new_log(struct spool *spool)
{
    enum { BLANKS = 2000 }; /* about the most that a record takes */
    DB_ENV *env = spool->env;
    uint32_t used = current_log_file(spool);
    session_check(spool, env->set_lg_max(env, LOG_FILE_AT_REST), "write to");
    while (spool_ok(spool) && current_log_file(spool) == used)
        session_check(spool, env->log_printf(env, NULL, "%*s", BLANKS, ""), "write to");
    return spool_ok(spool);
}

/* Afterwards the tables' files hold everything, and the log nothing but a checkpoint. */
static void empty_log(struct spool *spool)
{
    DB_ENV *env = spool->env;
    /* The new file's name must be durable before the old files go. */
    if (start_new_log(spool) &&
        session_check(spool, env->txn_checkpoint(env, 0, 0, DB_FORCE), "write to") &&
        folder_sync(&spool->folder, &spool->error))
        session_check(spool, env->log_archive(env, NULL, DB_ARCH_REMOVE), "write to");
}

static void commit(struct spool *spool)
{
    session_flush_groups(spool);
    if (memcmp(spool->counters, spool->counters_read, sizeof spool->counters) != 0) {
        struct buf *record = table_value(spool);
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            pack_number(record, spool->counters[i], 8);
        table_put(spool, TABLE_STATE, SPAN(SESSION_COUNTERS_ROW), buf_span(record));
    }
    table_close_cursors(spool);
    DB_ENV *env = spool->env;
    if (!spool->txn)
        return;
    if (!spool_ok(spool))
        spool->txn->abort(spool->txn);
    else if (session_check(spool, spool->txn->commit(spool->txn, DB_TXN_NOSYNC), "write to") &&
             session_check(spool, env->log_flush(env, NULL), "write to"))
        empty_log(spool);
    spool->txn = NULL;
}

/* Ends the work on the database, but keeps the lock. */
static void finish(struct spool *spool)
{
    /* After a bad checksum the library frees nothing unless told to, and unseen-serve goes on. */
    if (spool->env && !spool->writing)
        spool->env->set_flags(spool->env, DB_NOPANIC, 1);
    commit(spool);
    table_close_all(spool);
    if (spool->env)
        session_check(spool, spool->env->close(spool->env, 0), "close");
    spool->env = NULL;
    if (spool->is_restored && spool_ok(spool))
        backup_mark_remove(spool);
    if (spool->writing && spool_ok(spool))
        folder_mark_clean(&spool->folder, &spool->error);
    if (spool->writing)
        folder_reclaim(&spool->folder);
    spool->writing = false;
}

bool spool_close(struct spool *spool, struct error *error)
{
    finish(spool);
    folder_close(&spool->folder);
    bool ok = spool_ok(spool);
    if (!ok)
        *error = spool->error;
    buf_free(&spool->key);
    buf_free(&spool->value);
    buf_free(&spool->spare_key);
    free(spool);
    return ok;
}

static struct spool *opened(struct spool *spool, struct error *error)
{
    if (spool_ok(spool))
        return spool;
    bool closed = spool_close(spool, error);
    assert(!closed);
    return NULL;
}

static void start_writing(struct spool *spool, struct writing how)
{
    bool recover = spool_ok(spool) && !folder_is_clean(&spool->folder);
    if (!spool_ok(spool) || !folder_raise_format(&spool->folder, &spool->error) ||
        !folder_mark_dirty(&spool->folder, &spool->error))
        return;
    spool->writing = true;
    open_environment(spool, recover, how.octets);
    /* A bulk transaction writes the pages that it adds at the file's end without logging them,
     * which is safe only while that end does not move back. */
    begin(spool, how.moves_pages ? 0 : DB_TXN_BULK);
}

static enum folder_status lock(struct spool *spool, const char *state_dir, enum lock_mode mode)
{
    struct error error;
    enum folder_status status = folder_open(&spool->folder, state_dir, mode, &error);
    if (status == FOLDER_FAILED)
        spool->error = error;
    return status;
}

static void recover_from_crash(struct spool *spool)
{
    char *kept = NULL;
    if (folder_is_clean(&spool->folder))
        return;
    folder_release_if_cramped(&spool->folder);
    if (replacement_finish(&spool->folder, &kept, &spool->error))
        start_writing(spool, (struct writing){0});
    free(kept);
    finish(spool);
}

static void lock_and_recover(struct spool *spool, const char *state_dir)
{
    if (lock(spool, state_dir, LOCK_EXCLUSIVE) == FOLDER_OPEN)
        recover_from_crash(spool);
}

/* The next three take the spool in whatever format it has. */
static struct spool *open_to_read(const char *state_dir, struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    if (lock(spool, state_dir, LOCK_SHARED) != FOLDER_OPEN)
        return opened(spool, error);
    if (!folder_is_clean(&spool->folder)) {
        folder_close(&spool->folder);
        lock_and_recover(spool, state_dir);
    }
    if (spool_ok(spool))
        open_environment(spool, false, 0);
    begin(spool, 0);
    return opened(spool, error);
}

static struct spool *open_to_write(const char *state_dir, size_t octets, struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    lock_and_recover(spool, state_dir);
    if (spool_ok(spool))
        folder_reserve(&spool->folder, octets, &spool->error);
    start_writing(spool, (struct writing){.octets = octets});
    return opened(spool, error);
}

struct spool *session_open_with_reserve(const char *state_dir, bool moves_pages, size_t *octets,
                                        struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    lock_and_recover(spool, state_dir);
    bool cramped = spool_ok(spool) && folder_release_if_cramped(&spool->folder);
    *octets = cramped ? SHRINK_OCTETS_CRAMPED : SHRINK_OCTETS;
    start_writing(spool, (struct writing){*octets, moves_pages});
    return opened(spool, error);
}

struct spool *session_open_to_fill(const char *state_dir, struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    lock_and_recover(spool, state_dir);
    start_writing(spool, (struct writing){.octets = SIZE_MAX});
    return opened(spool, error);
}

struct spool *session_open_to_replace(const char *state_dir, struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    lock(spool, state_dir, LOCK_EXCLUSIVE);
    if (spool->folder.format_is_damaged)
        spool->error = (struct error){0};
    if (spool_ok(spool))
        recover_from_crash(spool);
    if (spool->is_damaged)
        spool->error = (struct error){0};
    spool->is_damaged |= spool->folder.format_is_damaged;
    return opened(spool, error);
}

/* If the spool has an old format, this closes *spool, sets it to NULL and upgrades.  True if the
 * caller is to open it again. */
static bool upgraded(struct spool **spool, const char *state_dir, struct error *error)
{
    if (!*spool || !upgrade_is_due(*spool))
        return false;
    bool closed = spool_close(*spool, error);
    *spool = NULL;
    return closed && upgrade_run(state_dir, error);
}

struct spool *spool_open_to_read(const char *state_dir, struct error *error)
{
    struct spool *spool = open_to_read(state_dir, error);
    return upgraded(&spool, state_dir, error) ? open_to_read(state_dir, error) : spool;
}

struct spool *spool_open_to_write(const char *state_dir, size_t octets, struct error *error)
{
    struct spool *spool = open_to_write(state_dir, octets, error);
    if (upgraded(&spool, state_dir, error))
        spool = open_to_write(state_dir, octets, error);
    if (spool)
        backup_mark_apply(spool);
    return spool;
}

struct spool *spool_open_to_shrink(const char *state_dir, size_t *octets, struct error *error)
{
    struct spool *spool = session_open_with_reserve(state_dir, false, octets, error);
    return upgraded(&spool, state_dir, error)
               ? session_open_with_reserve(state_dir, false, octets, error)
               : spool;
}

uint64_t spool_last_sequence(const struct spool *spool)
{
    return spool->counters[COUNTER_SEQUENCE];
}

static uint64_t file_size(const char *state_dir, const char *name)
{
    struct path path = path_make("%s/spool/%s", state_dir, name);
    struct stat status;
    uint64_t size = stat(path.text, &status) == 0 ? (uint64_t)status.st_size : 0;
    return size;
}

uint64_t spool_size(const char *state_dir)
{
    return file_size(state_dir, FOLDER_DATABASE) + file_size(state_dir, FOLDER_SPARE);
}
