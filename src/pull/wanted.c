#include "pull/wanted.h"

#include "base/clock.h"
#include "base/lock.h"
#include "pull/article.h"
#include "requests/answers.h"
#include "requests/wanted.h"

#include <unistd.h>

/* No longer, since each try tells nodes again that somebody wants the article. */
#define RETRIED_FOR DAY

/* article_pull changes the settings of the pull that it is given, so it gets one of its own. */
static bool fetch(struct pull *pull, const struct msgid *id, struct error *error)
{
    struct pull own;
    pull_init(&own, pull->config, pull->log, &pull->options);
    own.files = pull->files;
    bool fetched = policy_load_choices(&own.ingest.policy, pull->config->state_dir, error) &&
                   article_pull(&own, id, error);
    progress_end(&own.progress);
    pull->files = own.files;
    pull_free(&own);
    return fetched;
}

static bool tell(const char *state_dir, const struct wanted *wanted, const char *outcome,
                 struct error *error)
{
    char *command = mem_printf("fetch %s", msgid_format(&wanted->id).text);
    bool told = !wanted->from_reader || answers_add(state_dir, span_of(command), span_of(outcome),
                                                    wanted->is_private, error);
    free(command);
    return told;
}

static bool attend_to(struct pull *pull, const struct msgid *id, struct error *error)
{
    const char *state_dir = pull->config->state_dir;
    struct wanted wanted;
    struct error cause;
    enum file_status status = wanted_load(state_dir, id, &wanted, error);
    if (status != FILE_READ)
        return status == FILE_MISSING;
    if (fetch(pull, id, &cause))
        return tell(state_dir, &wanted, "It is fetched. Load the article again to see its files.",
                    error) &&
               wanted_remove(state_dir, id, error);
    if (cause.status == EX_IOERR) {
        *error = cause;
        return false;
    }
    log_failure(pull->log, &cause);
    bool is_final = cause.status == EX_DATAERR || wanted.asked < clock_now() - RETRIED_FOR;
    char *outcome = mem_printf("It is not fetched: %s\n%s", cause.text,
                               is_final ? "" : "Later pulls try again for a day.");
    /* A timer's pull reports only the last failure, or local.commands would get one each hour. */
    bool done = (!is_final && !pull->options.wanted) || tell(state_dir, &wanted, outcome, error);
    free(outcome);
    return done && (!is_final || wanted_remove(state_dir, id, error));
}

/* Sets *next to one that is not among those tried, if there is any. */
static bool find_next(const char *state_dir, const struct msgid_list *tried, struct msgid *next,
                      bool *found, struct error *error)
{
    struct msgid_list ids = {0};
    bool listed = wanted_list(state_dir, &ids, error);
    *found = false;
    for (size_t i = 0; i < ids.count && !*found; i++) {
        *next = ids.items[i];
        *found = !msgid_list_has(tried, next);
    }
    free(ids.items);
    return listed;
}

bool wanted_pull(struct pull *pull, struct error *error)
{
    const char *state_dir = pull->config->state_dir;
    struct msgid_list tried = {0};
    struct msgid id;
    bool found, sound = find_next(state_dir, &tried, &id, &found, error);
    if (!sound || !found)
        return sound;
    int lock = lock_run_after(state_dir, "pull-wanted", error);
    for (sound = lock >= 0; sound && found;) {
        msgid_list_add(&tried, id);
        sound = attend_to(pull, &id, error) && find_next(state_dir, &tried, &id, &found, error);
    }
    if (lock >= 0)
        close(lock);
    free(tried.items);
    return sound;
}
