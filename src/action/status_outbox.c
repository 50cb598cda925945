#include "action/status.h"

#include "base/clock.h"
#include "base/commands.h"
#include "outbox/outbox.h"

static void check_drafts(struct status_report *report, const struct outbox_list *list)
{
    struct error problem;
    size_t oldest = 0;
    while (oldest < list->count && list->items[oldest].place == OUTBOX_REFUSED)
        oldest++;
    if (oldest < list->count) {
        struct queued queued;
        enum file_status found =
            outbox_load(report->run->config.state_dir, &list->items[oldest], &queued, &problem);
        bool overdue = found == FILE_READ && report->now - queued.written > report->max_age;
        bool locked = found == FILE_READ && queued.locked;
        if (locked)
            error_set(&problem, EX_NOPERM, "the last push could not unlock the key: %s",
                      buf_text(&queued.note));
        else if (overdue)
            error_set(&problem, EX_TEMPFAIL, "a draft has waited for %s; see \"%s queue\"",
                      clock_format_duration(report->now - queued.written).text, commands_ctl());
        /* Waiting will not mend this, so it outranks what may pass. */
        if (locked && report->status == EX_TEMPFAIL)
            report->status = EX_NOPERM;
        if (locked || overdue || (found != FILE_READ && found != FILE_MISSING))
            status_problem(report, &problem);
        queued_free(&queued);
    }
    if (list->refused) {
        error_set(&problem, EX_DATAERR, "a draft was refused; see \"%s queue\"", commands_ctl());
        status_problem(report, &problem);
    }
}

void status_add_outbox(struct status_report *report)
{
    struct outbox_list list;
    struct error error;
    if (outbox_list(report->run->config.state_dir, &list, &error)) {
        status_set(report, "outbox",
                   json_pack("{sI sI}", "waiting", (json_int_t)list.waiting, "refused",
                             (json_int_t)list.refused));
        buf_printf(&report->screen, "Outbox   %zu waiting, %zu refused\n", list.waiting,
                   list.refused);
        check_drafts(report, &list);
    } else {
        status_fail(report, "outbox", &error);
    }
    outbox_list_free(&list);
}
