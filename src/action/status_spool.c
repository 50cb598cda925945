#include "action/status.h"

#include "base/plural.h"
#include "spool/articles.h"
#include "spool/deferred.h"
#include "spool/futile.h"
#include "spool/refusals.h"

struct refusal_counts {
    json_int_t all, skipped;
};

static void count_refusal(void *context, const struct refusal *refusal)
{
    struct refusal_counts *counts = context;
    counts->all++;
    counts->skipped += refusal->skipped;
}

static void add_old_groups(struct status_report *report, json_t *groups)
{
    enum { MOST_SHOWN = 10 };
    size_t count = json_array_size(groups);
    status_set(report, "old_groups", json_incref(groups));
    if (count)
        buf_printf(
            &report->screen,
            "Left out %s from before key ripening; the setting old_groups takes those it names\n",
            plural(count, "group").text);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        buf_printf(&report->screen, "         %s\n", json_string_value(json_array_get(groups, i)));
    if (count > MOST_SHOWN)
        buf_add_text(&report->screen, "         and more, which --json lists\n");
}

void status_add_spool(struct status_report *report)
{
    const char *state_dir = report->run->config.state_dir;
    struct error error;
    json_int_t articles = 0, deferred = 0, octets = (json_int_t)spool_size(state_dir);
    struct refusal_counts refused = {0};
    json_t *old_groups = json_array();
    struct spool *spool = spool_open_to_read(state_dir, &error);
    if (spool) {
        articles = (json_int_t)articles_count(spool);
        deferred = (json_int_t)deferred_count(spool);
        refusals_walk(spool, NULL, count_refusal, &refused);
        for (struct group_id id = {""}; futile_next_old(spool, &id);)
            json_array_append_new(old_groups, json_string(id.text));
    }
    if (!spool || !spool_close(spool, &error)) {
        status_fail(report, "spool", &error);
        json_decref(old_groups);
        return;
    }
    status_set(report, "spool",
               json_pack("{sI sI sI sI so*}", "articles", articles, "octets", octets, "deferred",
                         deferred, "refused", refused.all, "skipped",
                         refused.skipped ? json_integer(refused.skipped) : NULL));
    buf_printf(&report->screen, "Spool    %s in %.1f MB, %lld deferred, %lld refused",
               plural((uint64_t)articles, "article").text, (double)octets / 1e6, deferred,
               refused.all - refused.skipped);
    if (refused.skipped)
        buf_printf(&report->screen, ", %lld skipped", refused.skipped);
    buf_add_char(&report->screen, '\n');
    add_old_groups(report, old_groups);
    json_decref(old_groups);
}
