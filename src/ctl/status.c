#include "ctl/ctl.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "ctl/output.h"
#include "ctl/ripeness.h"
#include "identity/identity.h"
#include "outbox/outbox.h"
#include "peer/nodes.h"
#include "spool/articles.h"
#include "spool/deferred.h"
#include "spool/journal.h"
#include "spool/refusals.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_STATE "/var/lib/unseen"

enum { DEFAULT_MAX_AGE_HOURS = 6 };

/* Each part adds both to the screen and to the object, and one of them is printed. */
struct survey {
    struct invocation *run;
    int64_t now, max_age;
    struct buf screen, headline;
    json_t *object, *peers, *problems;
    int status;               /* of the first problem */
    int64_t tried, completed; /* the latest, over all peers */
};

static void add_problem(struct survey *survey, const struct error *problem)
{
    if (survey->status == EX_OK || problem->status == EX_IOERR)
        survey->status = problem->status;
    json_array_append_new(survey->problems, json_clean_string(span_of(problem->text)));
    buf_add_text(&survey->headline, "Problem: ");
    text_add_line(&survey->headline, span_of(problem->text));
    buf_add_char(&survey->headline, '\n');
}

static void add_part(struct survey *survey, const char *name, json_t *value)
{
    json_object_set_new(survey->object, name, value ? value : json_null());
}

static void add_failed_part(struct survey *survey, const char *name, const struct error *error)
{
    add_problem(survey, error);
    add_part(survey, name, NULL);
}

static json_t *time_json(int64_t time)
{
    return time ? json_string(clock_format_iso(time).text) : json_null();
}

static void add_time(struct survey *survey, int64_t time)
{
    if (!time)
        buf_add_text(&survey->screen, "never");
    else
        buf_printf(&survey->screen, "%s UTC (%s %s)", clock_format_brief(time).text,
                   clock_format_duration(imaxabs(survey->now - time)).text,
                   time <= survey->now ? "ago" : "ahead of this clock");
}

static void add_peer(struct survey *survey, const char *name, const char *address,
                     const json_t *journal)
{
    struct journal_entry entry = journal_find(journal, address);
    json_array_append_new(
        survey->peers,
        json_pack("{so ss ss? so so so ss?}", "name", json_clean_string(span_of(name)), "address",
                  address, "result", *entry.result ? entry.result : NULL, "tried",
                  time_json(entry.tried), "completed", time_json(entry.completed), "failed",
                  time_json(entry.failed), "error", *entry.error ? entry.error : NULL));
    buf_add_text(&survey->screen, "Peer     ");
    text_add_line(&survey->screen, span_of(name));
    buf_add_text(&survey->screen, ": last complete pull ");
    add_time(survey, entry.completed);
    if (entry.failed) {
        buf_add_text(&survey->screen, "\n         last error ");
        add_time(survey, entry.failed);
        buf_add_text(&survey->screen, ": ");
        text_add_line(&survey->screen, span_of(entry.error));
    }
    buf_add_char(&survey->screen, '\n');

    survey->tried = entry.tried > survey->tried ? entry.tried : survey->tried;
    survey->completed = entry.completed > survey->completed ? entry.completed : survey->completed;
    if (strcmp(entry.result, "wrong-key") == 0) {
        struct error problem;
        error_set(&problem, EX_NOPERM, "%s stated another node key than the one expected", name);
        add_problem(survey, &problem);
    }
}

static void add_chosen(struct survey *survey, const struct nodes *nodes, const json_t *journal)
{
    const struct node_list *list = nodes_in_use(nodes);
    for (const struct node_record *record = nodes->records;
         record != nodes->records + nodes->record_count; record++) {
        struct address_text address = address_format(&record->address);
        const char *name = address.text;
        for (size_t i = 0; i < list->count; i++)
            if (address_equal(&list->nodes[i].address, &record->address))
                name = list->nodes[i].name;
        if (record->chosen)
            add_peer(survey, name, address.text, journal);
    }
}

static void add_peers(struct survey *survey, const json_t *journal)
{
    struct config *config = &survey->run->config;
    for (size_t i = 0; i < config->peer_count; i++)
        add_peer(survey, config->peers[i].name, address_format(&config->peers[i].address).text,
                 journal);
    if (config->peer_count)
        return;
    struct nodes nodes;
    struct error error;
    if (nodes_open(&nodes, config, &survey->run->log, &error))
        add_chosen(survey, &nodes, journal);
    else if (survey->status == EX_OK)
        add_problem(survey, &error);
    nodes_close(&nodes);

    /* What is left are the peers that were given on the command line. */
    json_t *rows = json_array_size(survey->peers) ? NULL : json_object_get(journal, "peers");
    for (void *row = json_object_iter(rows); row; row = json_object_iter_next(rows, row))
        add_peer(survey, json_object_iter_key(row), json_object_iter_key(row), journal);
}

static void survey_pulls(struct survey *survey)
{
    json_t *journal = journal_load(survey->run->config.state_dir);
    add_peers(survey, journal);
    json_decref(journal);
    struct error problem;
    if (survey->completed && imaxabs(survey->now - survey->completed) <= survey->max_age)
        return;
    if (!survey->tried)
        error_set(&problem, EX_TEMPFAIL, "nothing has been pulled yet; %s",
                  access(SYSTEM_STATE, F_OK) == 0 &&
                          strcmp(survey->run->config.state_dir, SYSTEM_STATE) != 0
                      ? "for the system's leaf, run \"unseen-admin status\""
                      : "run unseen-pull, or wait for its timer");
    else if (!survey->completed)
        error_set(&problem, EX_TEMPFAIL, "no pull has completed yet");
    else if (survey->completed > survey->now)
        error_set(&problem, EX_TEMPFAIL, "the last pull lies in the future; is the clock right?");
    else
        error_set(&problem, EX_TEMPFAIL, "no pull has completed for %s%s",
                  clock_format_duration(survey->now - survey->completed).text,
                  survey->now - survey->tried > survey->max_age
                      ? ", and none was tried lately; is the timer on?"
                      : "");
    add_problem(survey, &problem);
}

static void count_refusal(void *count, const struct refusal *refusal)
{
    (void)refusal;
    ++*(json_int_t *)count;
}

static void survey_spool(struct survey *survey)
{
    const char *state_dir = survey->run->config.state_dir;
    struct error error;
    json_int_t articles = 0, deferred = 0, refused = 0, octets = (json_int_t)spool_size(state_dir);
    struct spool *spool = spool_open_to_read(state_dir, &error);
    if (spool) {
        articles = (json_int_t)articles_count(spool);
        deferred = (json_int_t)deferred_count(spool);
        refusals_walk(spool, NULL, count_refusal, &refused);
    }
    if (!spool || !spool_close(spool, &error)) {
        add_failed_part(survey, "spool", &error);
        return;
    }
    add_part(survey, "spool",
             json_pack("{sI sI sI sI}", "articles", articles, "octets", octets, "deferred",
                       deferred, "refused", refused));
    buf_printf(&survey->screen, "Spool    %lld articles in %.1f MB, %lld deferred, %lld refused\n",
               articles, (double)octets / 1e6, deferred, refused);
}

static void check_drafts(struct survey *survey, const struct outbox_list *list)
{
    struct error problem;
    size_t oldest = 0;
    while (oldest < list->count && list->items[oldest].place == OUTBOX_REFUSED)
        oldest++;
    if (oldest < list->count) {
        struct letter letter;
        enum file_status found =
            outbox_load(survey->run->config.state_dir, &list->items[oldest], &letter, &problem);
        bool overdue = found == FILE_READ && survey->now - letter.written > survey->max_age;
        if (overdue)
            error_set(&problem, EX_TEMPFAIL, "a draft has waited for %s; see \"unseen-ctl queue\"",
                      clock_format_duration(survey->now - letter.written).text);
        if (overdue || (found != FILE_READ && found != FILE_MISSING))
            add_problem(survey, &problem);
        letter_free(&letter);
    }
    if (list->refused) {
        error_set(&problem, EX_DATAERR, "a draft was refused; see \"unseen-ctl queue\"");
        add_problem(survey, &problem);
    }
}

static void survey_outbox(struct survey *survey)
{
    struct outbox_list list;
    struct error error;
    if (outbox_list(survey->run->config.state_dir, &list, &error)) {
        add_part(survey, "outbox",
                 json_pack("{sI sI}", "waiting", (json_int_t)list.waiting, "refused",
                           (json_int_t)list.refused));
        buf_printf(&survey->screen, "Outbox   %zu waiting, %zu refused\n", list.waiting,
                   list.refused);
        check_drafts(survey, &list);
    } else {
        add_failed_part(survey, "outbox", &error);
    }
    outbox_list_free(&list);
}

static void survey_key(struct survey *survey)
{
    struct key key;
    struct chain chain;
    struct error error;
    enum identity_status found =
        identity_public(survey->run->config.state_dir, IDENTITY_AUTHOR, &key, &error);
    if (found == IDENTITY_MISSING) {
        add_part(survey, "key", NULL);
        buf_add_text(&survey->screen, "Key      none; to post, run \"unseen-ctl key new\"\n");
        return;
    }
    if (found == IDENTITY_FAILED || !ripeness_load(survey->run, &key, &chain, &error)) {
        add_failed_part(survey, "key", &error);
        return;
    }
    uint64_t iterations = chain_iterations(&chain);
    int level = chain_level(iterations);
    add_part(survey, "key",
             json_pack("{ss so sI}", "fingerprint", key_fingerprint(&key).text, "level",
                       level == CHAIN_UNRIPE ? json_null() : json_integer(level), "iterations",
                       (json_int_t)iterations));
    buf_printf(&survey->screen, "Key      %s, ", key_fingerprint(&key).text);
    if (level == CHAIN_UNRIPE)
        buf_printf(&survey->screen, "unripe, %d%% of the way; \"unseen-ctl ripen\" goes on\n",
                   (int)(100 * iterations / chain_threshold(0)));
    else
        buf_printf(&survey->screen, "ripe at level %d\n", level);
}

static int print_status(struct invocation *run, int64_t max_age, bool json)
{
    struct survey survey = {.run = run,
                            .now = clock_now(),
                            .max_age = max_age,
                            .object = json_object(),
                            .peers = json_array(),
                            .problems = json_array()};
    buf_add_text(&survey.screen, "State    ");
    text_add_line(&survey.screen, span_of(run->config.state_dir));
    buf_add_char(&survey.screen, '\n');
    survey_spool(&survey);
    survey_pulls(&survey);
    survey_outbox(&survey);
    survey_key(&survey);

    json_t *all = json_pack(
        "{sb so so so}", "working", survey.status == EX_OK, "problems", survey.problems,
        "state_dir", json_clean_string(span_of(run->config.state_dir)), "peers", survey.peers);
    json_object_update_new(all, survey.object);
    if (json)
        output_json(json_incref(all));
    else if (run->log.level < LOG_LEVEL_NOTICE)
        output_span(buf_span(&survey.headline));
    else
        printf("%s\n%s", survey.headline.len ? buf_text(&survey.headline) : "All is well.\n",
               buf_text(&survey.screen));
    json_decref(all);
    buf_free(&survey.screen);
    buf_free(&survey.headline);
    return survey.status;
}

int ctl_status(int argc, char **argv)
{
    bool json = false, check = false;
    int64_t hours = DEFAULT_MAX_AGE_HOURS;
    const struct option_row options[] = {
        {"check", .flag = &check, .help = "exit with another status than 0 if there is a problem"},
        {"max-age", "HOURS", "how long a pull or a draft may be wanting (default 6)",
         .number = &hours, .min = 1, .max = 365 * DAY / HOUR},
        OUTPUT_JSON_OPTION(&json),
        {0}};
    const struct program program = {
        CTL_PROGRAM, "status",
        .summary = "Says whether the leaf is working: its pulls, spool, outbox and key.",
        .options = options};
    struct invocation run;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    int status = print_status(&run, hours * HOUR, json);
    return options_finish(&run, check || status == EX_IOERR ? status : EX_OK);
}
