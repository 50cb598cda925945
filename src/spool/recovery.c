#include "spool/recovery.h"

#include "base/file.h"
#include "spool/rebuild.h"
#include "spool/replacement.h"

#include <fcntl.h>
#include <unistd.h>

static bool build(struct recovery *recovery, const struct folder *old, const char *new_state_dir,
                  bool *is_damaged, struct error *error)
{
    struct rebuild rebuild = {recovery, new_state_dir,
                              .main = salvage_open(old, FOLDER_DATABASE, error)};
    rebuild.spare = rebuild.main ? salvage_open(old, FOLDER_SPARE, error) : NULL;
    bool built = rebuild.spare && rebuild_run(&rebuild, error);
    *is_damaged = *is_damaged || rebuild.found_damage;
    built = salvage_close(rebuild.main, error) && built;
    return salvage_close(rebuild.spare, error) && built;
}

static bool replace(struct recovery *recovery, struct spool *old, struct error *error)
{
    bool is_damaged = old->is_damaged;
    char *new_state_dir = replacement_start(&old->folder, error);
    bool done = new_state_dir && build(recovery, &old->folder, new_state_dir, &is_damaged, error) &&
                replacement_commit(&old->folder, is_damaged, error) &&
                replacement_finish(&old->folder, &recovery->damaged, error);
    replacement_abandon(&old->folder);
    free(new_state_dir);
    return done;
}

static bool exists(const char *state_dir, const char *name)
{
    struct path path = path_make("%s/spool/%s", state_dir, name);
    return faccessat(AT_FDCWD, path.text, F_OK, AT_EACCESS) == 0;
}

bool recovery_run(struct recovery *recovery, struct error *error)
{
    const char *state_dir = recovery->state_dir;
    recovery->has_spool = exists(state_dir, "format") || exists(state_dir, FOLDER_DATABASE);
    if (!recovery->has_spool)
        return true;
    struct spool *old = session_open_to_replace(state_dir, error);
    if (!old)
        return false;
    bool done = replace(recovery, old, error);
    log_progress_end(recovery->log);
    return spool_close(old, error) && done;
}

bool recovery_read_articles(const char *state_dir, uint64_t sequence,
                            bool (*visit)(void *context, struct span raw), void *context,
                            struct error *error)
{
    struct folder folder;
    struct salvage *salvage = folder_open(&folder, state_dir, LOCK_SHARED, error) != FOLDER_FAILED
                                  ? salvage_open(&folder, FOLDER_DATABASE, error)
                                  : NULL;
    struct buf raw = {0};
    while (salvage && (sequence = salvage_next_body(salvage, sequence)))
        if (salvage_read_body(salvage, sequence, &raw) && !visit(context, buf_span(&raw)))
            break;
    buf_free(&raw);
    bool read = salvage && salvage_close(salvage, error);
    folder_close(&folder);
    return read;
}
