#include "ctl/ctl.h"

#include "base/caller.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/plural.h"
#include "ctl/output.h"
#include "ingest/commit.h"
#include "ingest/expiry.h"
#include "nntp/rnews.h"
#include "render/markdown.h"
#include "review/review.h"
#include "spool/articles.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_OCTETS = 1 << 20 };

struct flags {
    bool restore, strict;
};

struct import {
    const struct log *log;
    const char *name;
    int fd;
    off_t start, size; /* of a file; a size of 0 is unknown */
    int copy;          /* of what came down a pipe, for reading it again; else -1 */
    struct source *source;
    bool restoring;      /* it is the user's own export */
    bool second_reading; /* for the old posts that pins keep */
    struct rnews_reader reader;
    struct batch batch;
    uint64_t articles, known, faults;
    int64_t started; /* in ticks */
    struct error error;
};

static bool open_copy(struct import *import, const char *state_dir)
{
    struct path path = path_make("%s/.import-XXXXXX", state_dir);
    import->copy = mkostemp(path.text, O_CLOEXEC);
    return (import->copy >= 0 && unlink(path.text) == 0) ||
           error_system(&import->error, EX_IOERR, "cannot make a file in %s", state_dir);
}

static bool open_input(struct import *import, const char *path, const struct config *config)
{
    bool standard = strcmp(path, "-") == 0;
    struct stat status;
    import->name = standard ? "standard input" : path;
    import->fd = standard ? dup(STDIN_FILENO) : caller_open(path);
    if (import->fd < 0 || fstat(import->fd, &status) != 0)
        return error_system(&import->error, EX_DATAERR, "cannot read %s", import->name);
    if (S_ISDIR(status.st_mode))
        return error_set(&import->error, EX_DATAERR,
                         "cannot import %s: it is a folder; of a backup, first make a batch with "
                         "\"%s -d DIR export\"",
                         import->name, commands_ctl());
    import->start = lseek(import->fd, 0, SEEK_CUR);
    import->size = status.st_size;
    return config_make_state_dir(config, &import->error) &&
           (S_ISREG(status.st_mode) || open_copy(import, config->state_dir));
}

static bool read_more(struct import *import, char *block)
{
    ssize_t got = read(import->fd, block, READ_OCTETS);
    if (got < 0)
        return error_system(&import->error, EX_IOERR, "cannot read %s", import->name);
    struct span octets = span_make(block, (size_t)got);
    rnews_reader_add(&import->reader, octets);
    return import->copy < 0 || file_write_fd(import->copy, octets) ||
           error_system(&import->error, EX_IOERR, "cannot keep a copy of %s in %s", import->name,
                        import->source->ingest->state_dir);
}

static bool is_wanted(struct import *import, struct spool *spool, const struct candidate *candidate)
{
    struct entry entry;
    const struct article *article = &candidate->article;
    bool known = verdict_ok(candidate->verdict) && articles_find(spool, &candidate->id, &entry);
    if (!import->second_reading) {
        import->known += known;
        return !known;
    }
    return !known && verdict_ok(candidate->verdict) &&
           article->date < policy_window(&import->source->ingest->policy,
                                         groups_find(spool, article->group), clock_now());
}

/* Spares the signatures of what has been here before. */
static bool sift(struct import *import)
{
    struct spool *spool = spool_open_to_read(import->source->ingest->state_dir, &import->error);
    if (!spool)
        return false;
    struct batch wanted = {0}, *batch = &import->batch;
    for (size_t i = 0; i < batch->count; i++)
        if (is_wanted(import, spool, batch->items[i])) {
            batch_add(&wanted, batch->items[i]);
            batch->items[i] = NULL;
        }
    batch_free(batch);
    *batch = wanted;
    return spool_close(spool, &import->error);
}

static void show_progress(const struct import *import)
{
    double done = (double)import->reader.offset, total = (double)import->size;
    double seconds = (double)(clock_ticks() - import->started) / 1000;
    if (done > 0 && done < total && !import->second_reading)
        log_progress(import->log, "Importing", done, total, seconds * (total - done) / done);
}

static bool judge_batch(struct import *import)
{
    struct commit_mode mode = {.counted_before = import->second_reading};
    if (import->restoring)
        mode.restoring = import->second_reading ? RESTORING_LATE : RESTORING_IN_ORDER;
    show_progress(import);
    return sift(import) &&
           (!import->batch.count ||
            (ingest_examine(import->source, &import->batch, false, &import->error) &&
             commit_batch(import->source, &import->batch, mode, &import->error)));
}

static bool take_article(struct import *import, struct buf *raw)
{
    article_strip_transport(raw);
    batch_add(&import->batch, candidate_new(NULL, buf_span(raw)));
    buf_truncate(raw, 0);
    import->articles += !import->second_reading;
    return (import->batch.count < INGEST_ARTICLES && import->batch.octets < INGEST_OCTETS / 2 &&
            import->batch.weight < INGEST_WEIGHT) ||
           judge_batch(import);
}

/* Says whether it is worth reading on. */
static bool note_fault(struct import *import, enum rnews_status status)
{
    bool no_batch = status == RNEWS_NO_SIZE && !import->articles && !import->faults;
    bool goes_on = ++import->faults < LIMIT_BATCH_FAULTS && !no_batch;
    if (no_batch)
        log_error(import->log,
                  "%s is no rnews batch: it does not start with \"#! rnews SIZE\"; if it is "
                  "compressed, unpack it first",
                  import->name);
    else if (!import->second_reading)
        log_error(import->log, "%s, octet %" PRIu64 ": %s%s", import->name, import->reader.found,
                  status == RNEWS_NO_SIZE     ? "expected \"#! rnews SIZE\""
                  : status == RNEWS_TOO_LARGE ? "the article is far too large"
                                              : "the article is cut short, or its size is wrong",
                  goes_on ? "" : "; that is too many faults to read on");
    return goes_on;
}

static bool read_batch(struct import *import)
{
    char *block = mem_alloc(READ_OCTETS, 1);
    struct buf raw = {0};
    import->faults = 0;
    for (bool going = true; going;) {
        enum rnews_status status = rnews_read(&import->reader, &raw);
        if (status == RNEWS_MORE)
            going = read_more(import, block);
        else if (status == RNEWS_ARTICLE)
            going = take_article(import, &raw);
        else
            going = status != RNEWS_END && note_fault(import, status);
    }
    free(block);
    buf_free(&raw);
    bool done = import->error.status == EX_OK && judge_batch(import);
    rnews_reader_free(&import->reader);
    return done;
}

/* A pin may stand behind the old post that it keeps.  A pull would fetch that post again. */
static bool read_again_for_pins(struct import *import)
{
    struct tally *tally = &import->source->tally;
    if (!tally->refused[REASON_DATE])
        return true;
    if (import->copy >= 0) {
        close(import->fd);
        import->fd = import->copy;
        import->copy = -1;
        import->start = 0;
    }
    if (lseek(import->fd, import->start, SEEK_SET) < 0)
        return error_system(&import->error, EX_IOERR, "cannot read %s again", import->name);
    uint64_t released = tally->released;
    import->second_reading = true;
    bool done = read_batch(import);
    for (; tally->released > released && tally->refused[REASON_DATE]; tally->released--) {
        tally->refused[REASON_DATE]--;
        tally->stored++;
    }
    return done;
}

static void print_summary(const struct import *import, bool json)
{
    const struct tally *tally = &import->source->tally;
    uint64_t known = import->known + tally->duplicates;
    json_t *refused = json_object();
    struct buf line = {0};
    buf_printf(&line, "%s: %" PRIu64 " known, %" PRIu64 " stored",
               plural(import->articles, "article").text, known, tally->stored);
    if (tally->waived)
        buf_printf(&line, " (%" PRIu64 " by waiving a rule)", tally->waived);
    if (tally->deferred)
        buf_printf(&line, ", %" PRIu64 " deferred", tally->deferred);
    if (tally->skipped)
        buf_printf(&line, ", %" PRIu64 " skipped", tally->skipped);
    for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
        uint64_t count = tally->refused[reason];
        if (!count)
            continue;
        if (ingest_refused(tally, reason))
            buf_printf(&line, ", %" PRIu64 " refused (%s)", ingest_refused(tally, reason),
                       verdict_word(reason));
        json_object_set_new(refused, verdict_word(reason), json_integer((json_int_t)count));
    }
    if (json)
        output_json(json_pack("{sI sI sI sI sO sI so*}", "articles", (json_int_t)import->articles,
                              "known", (json_int_t)known, "stored", (json_int_t)tally->stored,
                              "deferred", (json_int_t)tally->deferred, "refused", refused, "waived",
                              (json_int_t)tally->waived, "skipped",
                              tally->skipped ? json_integer((json_int_t)tally->skipped) : NULL));
    else if (import->log->level >= LOG_LEVEL_NOTICE && (import->articles || !import->faults))
        puts(buf_text(&line));
    json_decref(refused);
    buf_free(&line);
}

static bool import_file(struct invocation *run, struct error *error)
{
    const struct flags *flags = run->context;
    if (flags->restore && flags->strict)
        return error_set(error, EX_USAGE, "give --restore or --strict, not both");
    struct ingest ingest;
    ingest_init(&ingest, &run->config);
    ingest.add_outline = markdown_add_outline;
    struct import import = {
        .log = &run->log, .copy = -1, .started = clock_ticks(), .restoring = flags->restore};
    if (!policy_load_choices(&ingest.policy, ingest.state_dir, error) ||
        !policy_load_user(&ingest.policy, ingest.state_dir, error)) {
        ingest_free(&ingest);
        return false;
    }
    import.source = ingest_add_source(&ingest, "import", "import", "*");
    struct expiry removals = {.state_dir = ingest.state_dir, .policy = &ingest.policy};
    uint64_t replies = 0;
    bool done = open_input(&import, run->args[0], &run->config) &&
                ctl_widen_keep(&run->config, &ingest.policy, &import.error) &&
                read_batch(&import) && read_again_for_pins(&import) &&
                review_run(&run->config, &run->log, &replies, &import.error) &&
                expiry_run(&removals, &import.error);
    log_progress_end(&run->log);
    if (done)
        print_summary(&import, run->json);
    if (import.fd >= 0)
        close(import.fd);
    if (import.copy >= 0)
        close(import.copy);
    batch_free(&import.batch);
    ingest_free(&ingest);
    run->status = import.faults ? EX_DATAERR : EX_OK;
    *error = import.error;
    return done;
}

int ctl_import(int argc, char **argv)
{
    struct flags flags = {0};
    const struct option_row options[] = {
        {"restore", .flag = &flags.restore,
         .help = "it is your own export: waive the rules whose evidence has expired"},
        {"strict", .flag = &flags.strict, .help = "waive no rule (the default)"},
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "import",
        "FILE",
        "Takes in an rnews batch, or with - standard input, and judges it as a pull would.",
        .options = options,
        .min_args = 1,
        .max_args = 1,
        .has_json = true,
        .run = import_file};
    return options_run(&program, argc, argv, &flags);
}
