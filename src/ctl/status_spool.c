#include "ctl/status.h"

#include "base/plural.h"
#include "rules/skipped.h"
#include "spool/articles.h"
#include "spool/deferred.h"
#include "spool/refusals.h"

struct refusal_counts {
    json_int_t all, skipped;
};

static void count_refusal(void *context, const struct refusal *refusal)
{
    struct refusal_counts *counts = context;
    counts->all++;
    counts->skipped += skipped_is_detail(refusal->detail);
}

void status_add_spool(struct status_report *report)
{
    const char *state_dir = report->run->config.state_dir;
    struct error error;
    json_int_t articles = 0, deferred = 0, octets = (json_int_t)spool_size(state_dir);
    struct refusal_counts refused = {0};
    struct spool *spool = spool_open_to_read(state_dir, &error);
    if (spool) {
        articles = (json_int_t)articles_count(spool);
        deferred = (json_int_t)deferred_count(spool);
        refusals_walk(spool, NULL, count_refusal, &refused);
    }
    if (!spool || !spool_close(spool, &error)) {
        status_fail(report, "spool", &error);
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
}
