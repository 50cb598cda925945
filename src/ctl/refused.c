#include "ctl/ctl.h"

#include "article/json.h"
#include "base/clock.h"
#include "ctl/output.h"
#include "spool/deferred.h"
#include "spool/refusals.h"

static void add_refusal(void *list, const struct refusal *refusal)
{
    struct msgid_text id = msgid_format(&refusal->id);
    const char *reason = verdict_word(refusal->reason);
    bool skipped = refusal->skipped;
    output_add(
        list,
        json_pack("{ss so ss so ss so*}", "id", id.text, "peer", json_clean_string(refusal->origin),
                  "reason", reason, "detail", json_clean_string(refusal->detail), "time",
                  clock_format_iso(refusal->time).text, "skipped", skipped ? json_true() : NULL),
        "%s %.*s %s: %.*s", id.text, SPAN_ARG(refusal->origin), skipped ? "skipped" : reason,
        SPAN_ARG(refusal->detail));
}

static bool add_deferral(void *list, const struct deferral *deferral)
{
    struct msgid_text id = msgid_format(&deferral->id);
    const char *lack = verdict_lack_name(deferral->lack);
    output_add(list,
               json_pack("{ss so ss so}", "id", id.text, "peer",
                         json_clean_string(span_of(deferral->origin.name)), "lacks", lack, "of",
                         json_clean_string(span_of(deferral->lacked))),
               "%s %s %s %s", id.text, deferral->origin.name, lack, deferral->lacked);
    return true;
}

static bool list_refusals(struct invocation *run, struct error *error)
{
    struct output_list list = {.json = run->json};
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (spool)
        refusals_walk(spool, NULL, add_refusal, &list);
    bool done = spool && spool_close(spool, error);
    output_finish(&list, done);
    return done;
}

static bool list_deferrals(struct invocation *run, struct error *error)
{
    struct output_list list = {.json = run->json};
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (spool)
        deferred_walk(spool, NULL, add_deferral, &list);
    bool done = spool && spool_close(spool, error);
    output_finish(&list, done);
    return done;
}

const struct program ctl_refused = {
    CTL_PROGRAM, "refused", .summary = "Lists the refused articles: Message-ID, peer, reason.",
    .has_json = true, .run = list_refusals};

const struct program ctl_deferred = {
    CTL_PROGRAM, "deferred",
    .summary = "Lists the articles that wait: Message-ID, peer, and what they lack.",
    .has_json = true, .run = list_deferrals};
