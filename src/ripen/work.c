#include "ripen/work.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pack.h"
#include "ripen/prover.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file is MAGIC, an octet of version, the iterations, the start and then the records.  Records
 * need no checksum: damage all but certainly leaves numbers that are not a form of the group. */
#define MAGIC "unseen-work"
enum { VERSION_AT = sizeof MAGIC - 1, HEADER_SIZE = VERSION_AT + 1 + 8 + FORM_SIZE };
enum { WRITE_OCTETS = 65536, WRITE_MILLISECONDS = 1000, SYNC_MILLISECONDS = 30000 };

/* Gives the prover what the file holds, and says how many octets of it are good. */
static bool restore(FILE *file, struct span header, struct prover *prover, off_t *good,
                    struct error *error)
{
    uint8_t found[HEADER_SIZE], record[PROVER_RECORD_SIZE];
    *good = 0;
    if (fread(found, sizeof found, 1, file) == 1 && memcmp(found, MAGIC, VERSION_AT) == 0) {
        if (found[VERSION_AT] > PROVER_VERSION)
            return error_set(error, EX_IOERR, "it is of a newer format; upgrade unseen");
        if (span_equal(span_make(found, sizeof found), header))
            *good = HEADER_SIZE;
    }
    while (*good && fread(record, sizeof record, 1, file) == 1 && prover_restore(prover, record))
        *good += PROVER_RECORD_SIZE;
    return !ferror(file) || error_set(error, EX_IOERR, "%s", strerror(errno));
}

/* False with errno set if the file cannot be written. */
static bool prove(const struct work *work, int fd, struct prover *prover)
{
    struct buf records = {0};
    bool kept = true;
    for (int64_t synced = clock_ticks(); kept && !prover_done(prover);) {
        int64_t started = clock_ticks(), now = started;
        work->report(work->context, prover_progress(prover));
        buf_truncate(&records, 0);
        while (!prover_done(prover) && records.len < WRITE_OCTETS &&
               now - started < WRITE_MILLISECONDS) {
            prover_step(prover, (uint8_t *)buf_extend(&records, PROVER_RECORD_SIZE));
            now = clock_ticks();
        }
        kept = file_write_fd(fd, buf_span(&records));
        if (kept && now - synced >= SYNC_MILLISECONDS) {
            kept = fdatasync(fd) == 0;
            synced = now;
        }
    }
    int cause = errno;
    buf_free(&records);
    errno = cause;
    return kept;
}

static bool resume(const struct work *work, struct span header, struct prover *prover,
                   struct error *error)
{
    int fd = open(work->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_system(error, EX_IOERR, "cannot open %s", work->path);
    FILE *file = mem_checked(fdopen(fd, "r"));
    off_t good;
    bool done = (restore(file, header, prover, &good, error) ||
                 error_wrap(error, "cannot read %s", work->path)) &&
                file_sync_parent(work->path, error);
    if (done && !(ftruncate(fd, good) == 0 && (good || file_write_fd(fd, header)) &&
                  prove(work, fd, prover)))
        done = error_system(error, EX_IOERR, "cannot write %s", work->path);
    fclose(file);
    return done;
}

static void add_header(struct buf *header, const struct chain *chain, uint64_t iterations)
{
    buf_add_text(header, MAGIC);
    pack_number(header, PROVER_VERSION, 1);
    pack_number(header, iterations, 8);
    pack_octets(header, chain_start(chain, chain->count), FORM_SIZE);
}

double work_part_done(const char *path, const struct chain *chain, uint64_t iterations)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    struct buf header = {0};
    add_header(&header, chain, iterations);
    uint8_t found[HEADER_SIZE];
    struct stat status;
    bool belongs = read(fd, found, sizeof found) == sizeof found && fstat(fd, &status) == 0 &&
                   span_equal(span_make(found, sizeof found), buf_span(&header));
    close(fd);
    buf_free(&header);
    return belongs ? prover_progress_after(iterations, PROVER_CHECKPOINTS,
                                           (uint64_t)(status.st_size - HEADER_SIZE) /
                                               PROVER_RECORD_SIZE)
                   : 0;
}

bool work_extend(const struct work *work, struct chain *chain, uint64_t iterations,
                 struct error *error)
{
    const uint8_t *start = chain_start(chain, chain->count);
    struct prover *prover = prover_new(work->group, start, iterations, PROVER_CHECKPOINTS);
    if (!prover)
        return error_set(error, EX_DATAERR, "cannot ripen: the chain is not of this key");
    struct buf header = {0};
    add_header(&header, chain, iterations);
    bool done = resume(work, buf_span(&header), prover, error);
    if (done && !prover_finish(prover, &chain->segments[chain->count]))
        done = file_remove(work->path, error) &&
               error_set(error, EX_IOERR,
                         "cannot ripen: the new segment does not verify, so the disk or the memory "
                         "is at fault; the next run starts it afresh");
    chain->count += done;
    buf_free(&header);
    prover_free(prover);
    return done;
}
