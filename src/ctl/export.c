#include "ctl/ctl.h"

#include "base/commands.h"
#include "base/file.h"
#include "base/plural.h"
#include "nntp/rnews.h"
#include "spool/articles.h"
#include "spool/recovery.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* Output may block, so the spool is left after this much. */
enum { SESSION_OCTETS = 2 << 20 };

struct saving {
    const char *state_dir;
    struct buf pending;
    uint64_t sequence; /* of the last article read */
    uint64_t saved;
    uint64_t held; /* by the spool's own count; 0 if that could not be read */
    struct error output_error;
};

static bool output_failed(struct saving *saving)
{
    return error_system(&saving->output_error, EX_IOERR, "cannot write to standard output");
}

static bool flush(struct saving *saving)
{
    bool written =
        saving->output_error.status == EX_OK &&
        (file_write_fd(STDOUT_FILENO, buf_span(&saving->pending)) || output_failed(saving));
    buf_truncate(&saving->pending, 0);
    return written;
}

static void save(struct saving *saving, struct span raw)
{
    rnews_add(&saving->pending, raw);
    saving->saved++;
}

static bool save_next(struct saving *saving, struct spool *spool)
{
    struct held held;
    uint64_t sequence = saving->sequence;
    bool found = articles_load_next(spool, &sequence, &held);
    if (found) {
        save(saving, buf_span(&held.raw));
        saving->sequence = sequence;
    }
    articles_release(&held);
    return found;
}

/* False if the spool failed. */
static bool save_all(struct saving *saving, struct error *error)
{
    for (bool more = true; more && flush(saving);) {
        struct spool *spool = spool_open_to_read(saving->state_dir, error);
        if (!spool)
            return false;
        saving->held = articles_count(spool);
        while (more && saving->pending.len < SESSION_OCTETS)
            more = save_next(saving, spool);
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

static bool save_if_whole(void *context, struct span raw)
{
    struct saving *saving = context;
    if (span_ends(raw, "\r\n"))
        save(saving, raw);
    return saving->pending.len < SESSION_OCTETS || flush(saving);
}

/* The user may delete the spool next. */
static bool finish(struct saving *saving)
{
    bool done =
        flush(saving) && (fsync(STDOUT_FILENO) == 0 || errno == EINVAL || output_failed(saving));
    buf_free(&saving->pending);
    return done;
}

static void report_losses(const struct saving *saving, const struct log *log)
{
    if (saving->held && saving->held >= saving->saved)
        log_error(log, "saved %s; %" PRIu64 " could not be read",
                  plural(saving->saved, "article").text, saving->held - saving->saved);
    else
        log_error(log, "saved %s; the spool's own count of them is lost",
                  plural(saving->saved, "article").text);
}

static bool export_spool(struct invocation *run, struct error *error)
{
    if (isatty(STDOUT_FILENO))
        return error_set(error, EX_USAGE, "a batch is not for a terminal; try: %s export > FILE",
                         commands_ctl());
    struct saving saving = {.state_dir = run->config.state_dir};
    if (!save_all(&saving, error))
        run->status = log_failure(&run->log, error);
    bool salvaged =
        run->status == EX_IOERR &&
        recovery_read_articles(saving.state_dir, saving.sequence, save_if_whole, &saving, error);
    bool written = finish(&saving);
    if (written && salvaged)
        report_losses(&saving, &run->log);
    else if (written && run->status == EX_OK)
        log_detail(&run->log, "saved %s", plural(saving.saved, "article").text);
    *error = saving.output_error;
    return written;
}

const struct program ctl_export = {
    CTL_PROGRAM, "export",
    .summary = "Writes every article, as it was signed, to standard output as an rnews batch.\n"
               "Of a damaged spool it saves all that can be read, and exits 74.",
    .run = export_spool};
