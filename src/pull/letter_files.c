#include "pull/letter_files.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/plural.h"
#include "private/opening.h"
#include "private/senders.h"

struct survey {
    const struct pull *pull;
    struct spool *spool;
    int64_t now;
    bool asks_again; /* whatever came of earlier tries */
    struct letter_files *found;
    uint64_t strangers_cost; /* of their files that are held */
    bool needs_sorting;      /* the choice may depend on who a sender is by now */
};

static bool look_at(void *context, const struct file_use *use)
{
    struct survey *survey = context;
    struct mail mail;
    /* Asking for what we sent would say that we did. */
    if (use->group != FILE_USE_MAIL || !mail_find(survey->spool, &use->article, &mail) ||
        mail.origin != MAIL_RECEIVED)
        return true;
    bool is_ignored = use->sender == FILE_SENDER_IGNORED ||
                      (use->sender == FILE_SENDER_UNSORTED && mail.unwanted);
    bool is_strangers = !is_ignored && use->sender != FILE_SENDER_KNOWN;
    if (store_has_in(survey->pull->config->state_dir, STORE_PRIVATE, &use->blob.id)) {
        survey->strangers_cost += is_strangers ? store_cost(use->blob.size) : 0;
        return true;
    }
    bool may_be_there = mail.arrived > survey->now - MAILBOX_RETENTION_DAYS * DAY;
    if (!survey->asks_again && (is_ignored || !may_be_there || !files_is_due(use, survey->now)))
        return true;
    survey->needs_sorting |= mail.state == MAIL_OPENED && use->sender != FILE_SENDER_KNOWN;
    if (!is_ignored) {
        struct letter_files *found = survey->found;
        found->due = mem_grow(found->due, found->count, sizeof *use);
        found->due[found->count++] = *use;
    }
    return true;
}

static bool take_survey(struct survey *survey, struct error *error)
{
    survey->found->count = 0;
    survey->strangers_cost = 0;
    survey->spool = spool_open_to_read(survey->pull->config->state_dir, error);
    if (survey->spool)
        file_uses_walk(survey->spool, NULL, look_at, survey);
    return survey->spool && spool_close(survey->spool, error);
}

/* Without the key, the senders stay as they were last sorted. */
static bool sort_senders(struct survey *survey, const struct key *user, struct error *error)
{
    const struct config *config = survey->pull->config;
    struct error unreported;
    struct reading_key *key = opening_unlock(config, false, &unreported);
    bool done =
        !key || (senders_sort(config->state_dir, user, key, error) && take_survey(survey, error));
    reading_key_free(key);
    return done;
}

static int oldest_first(const void *a, const void *b)
{
    const struct file_use *first = a, *second = b;
    return (first->date > second->date) - (first->date < second->date);
}

/* Takes out the strangers' files for which there is no room, and says how many.  The oldest come
 * first, since nodes drop those first. */
static size_t apply_limit(struct letter_files *files, uint64_t used, uint64_t limit)
{
    size_t kept = 0, before = files->count;
    if (files->count > 1)
        qsort(files->due, files->count, sizeof *files->due, oldest_first);
    for (size_t i = 0; i < before; i++) {
        const struct file_use *use = &files->due[i];
        uint64_t cost = use->sender == FILE_SENDER_KNOWN ? 0 : store_cost(use->blob.size);
        if (cost && used + cost > limit)
            continue;
        used += cost;
        files->due[kept++] = *use;
    }
    files->count = kept;
    return before - kept;
}

bool letter_files_choose(const struct pull *pull, const struct key *user,
                         struct letter_files *chosen, struct error *error)
{
    struct survey survey = {pull, .now = clock_now(), .found = chosen,
                            .asks_again = pull->options.full || pull->options.retry_refused};
    *chosen = (struct letter_files){0};
    if (!take_survey(&survey, error) ||
        (survey.needs_sorting && !sort_senders(&survey, user, error)))
        return false;
    size_t waiting = apply_limit(chosen, survey.strangers_cost, pull->config->stranger_file_budget);
    if (waiting)
        log_notice(pull->log, "%s from strangers not fetched; see %s status",
                   plural(waiting, "file").text, commands_ctl());
    return mailbox_note_files_waiting(pull->config->state_dir, waiting, error);
}
