#include "ctl/ctl.h"

#include "action/ripeness.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/plural.h"
#include "identity/identity.h"
#include "identity/import.h"
#include "identity/ripening.h"
#include "ripen/work.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NO_LEVEL = -1, LOWEST_PRIORITY = 19, REDRAW_MILLISECONDS = 500 };

/* Counts are in iterations of the whole chain. */
struct ripen_progress {
    const struct log *log;
    int level;
    double segment_start, segment_length;
    double done_at_start;
    int64_t started, drawn; /* in ticks; 0 before the first report */
};

static void report(void *context, double part)
{
    struct ripen_progress *progress = context;
    double done = progress->segment_start + part * progress->segment_length;
    double goal = (double)chain_threshold(progress->level), seconds_left = -1;
    int64_t now = clock_ticks();
    if (!progress->started) {
        progress->started = now;
        progress->done_at_start = done;
        if (part > 0)
            log_detail(progress->log, "taking up a segment at %.1f%%", 100 * part);
    } else if (now - progress->drawn < REDRAW_MILLISECONDS) {
        return;
    } else if (done > progress->done_at_start) {
        double seconds = (double)(now - progress->started) / 1000;
        seconds_left = seconds * (goal - done) / (done - progress->done_at_start);
    }
    char label[32];
    snprintf(label, sizeof label, "Ripening to level %d", progress->level);
    log_progress(progress->log, label, done, goal, seconds_left);
    progress->drawn = now;
}

/* Only a chain adopted with many short segments can run out of them. */
static bool within_reach(const struct chain *chain, int level, struct error *error)
{
    uint64_t iterations = chain_iterations(chain);
    for (size_t count = chain->count; count < CHAIN_MAX_SEGMENTS; count++)
        iterations += chain_next_length(iterations);
    return chain_level(iterations) >= level ||
           error_set(error, EX_DATAERR,
                     "cannot ripen to level %d: the chain would pass %d segments", level,
                     CHAIN_MAX_SEGMENTS);
}

static bool ripen_to(const struct invocation *run, const struct key *key, struct chain *chain,
                     int level, struct error *error)
{
    /* A service that starts at this priority may be forbidden the call. */
    if (getpriority(PRIO_PROCESS, 0) < LOWEST_PRIORITY)
        setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    struct path path = ripening_work_path(run->config.state_dir, key);
    struct form_group group;
    form_group_init(&group, key);
    struct ripen_progress progress = {&run->log, .level = level};
    const struct work work = {path.text, &group, report, &progress};
    bool going = true;
    for (uint64_t done; going && (done = chain_iterations(chain)) < chain_threshold(level);) {
        uint64_t length = chain_next_length(done);
        progress.segment_start = (double)done;
        progress.segment_length = (double)length;
        going = within_reach(chain, level, error) && work_extend(&work, chain, length, error) &&
                ripening_offer(run->config.state_dir, key, chain, RIPENING_PRIVATE, error) &&
                file_remove(path.text, error);
        if (going)
            log_detail(&run->log, "%s, %" PRIu64 " iterations",
                       plural(chain->count, "segment").text, chain_iterations(chain));
    }
    log_progress_end(&run->log);
    form_group_free(&group);
    return going;
}

static bool adopt(const struct invocation *run, const struct key *key, const char *path,
                  struct chain *chain, struct error *error)
{
    if (!import_chain(path, chain, error))
        return false;
    uint64_t offered = chain_iterations(chain);
    if (!ripening_offer(run->config.state_dir, key, chain, RIPENING_PRIVATE, error))
        return error_wrap(error, "cannot adopt %s", path);
    if (chain_iterations(chain) > offered)
        log_notice(&run->log, "the chain held already is longer, so it is kept");
    return true;
}

struct ripen_request {
    int64_t level;
    const char *from;
};

static bool ripen(struct invocation *run, struct error *error)
{
    const struct ripen_request *request = run->context;
    const char *from = request->from;
    int level = request->level == NO_LEVEL && !from ? 0 : (int)request->level;
    struct key key;
    struct chain chain;
    if (identity_public(run->config.state_dir, IDENTITY_AUTHOR, &key, error) != IDENTITY_FOUND)
        return false;
    int lock = lock_run(run->config.state_dir, "ripen", error);
    if (lock < 0)
        return false;
    bool done = (!from || adopt(run, &key, from, &chain, error)) &&
                ripeness_load(run, &key, &chain, error) &&
                (level == NO_LEVEL || ripen_to(run, &key, &chain, level, error));
    close(lock);
    if (done && run->log.level > LOG_LEVEL_ERROR)
        ripeness_print(run, &key, &chain);
    return done;
}

int ctl_ripen(int argc, char **argv)
{
    struct ripen_request request = {.level = NO_LEVEL};
    const struct option_row options[] = {
        {"level", "N", "ripen to this level, from 0 (the default) to 4", .number = &request.level,
         .max = CHAIN_TOP_LEVEL},
        {"from", "FILE", "adopt the chain in this JSON file", .text = &request.from},
        {0}};
    const struct program program = {
        CTL_PROGRAM, "ripen",
        .summary = "Does the work that nodes ask of a key before it posts. It can be stopped at "
                   "any time\nand goes on from there.",
        .options = options, .run = ripen};
    return options_run(&program, argc, argv, &request);
}
