#include "action/status.h"

#include "action/name_list.h"
#include "base/clock.h"

/* By then a renewal should have come.  A domain name lasts only 35 days, and is renewed monthly. */
enum { WARNING_DAYS = 28, DOMAIN_WARNING_DAYS = 3 };

static void warn_of_lapse(struct status_report *report, const struct name_row *name)
{
    static const char *const advice[] = {
        [CERTIFICATE_DOMAIN] = "the registrar renews it only while its TXT record is there",
        [CERTIFICATE_SUB] = "only the one who gave it to you can renew it",
        [CERTIFICATE_REGISTERED] = "renewing it takes both pushes and pulls",
    };
    int days = name->kind == CERTIFICATE_DOMAIN ? DOMAIN_WARNING_DAYS : WARNING_DAYS;
    if (!name->expires || name->expires > report->now + days * DAY ||
        (name->stage != CLAIM_DONE && name->action == CLAIM_RELEASE))
        return;
    struct error problem;
    error_set(&problem, EX_TEMPFAIL, "your name %s %s on %.10s; %s", name->name,
              name->has_lapsed ? "lapsed" : "lapses", clock_format_iso(name->expires).text,
              advice[name->kind]);
    status_problem(report, &problem);
}

void status_add_names(struct status_report *report)
{
    struct name_list names;
    struct error error;
    if (!name_list_load(&names, &report->run->config, &error))
        status_fail(report, "names", &error);
    else if (names.count)
        status_set(report, "names", name_list_json(&names));
    for (size_t i = 0; i < names.count; i++) {
        buf_add_text(&report->screen, "Name     ");
        name_list_add_line(&report->screen, &names.items[i]);
        buf_add_char(&report->screen, '\n');
        warn_of_lapse(report, &names.items[i]);
    }
    if (*names.unheld_council.text) {
        error_set(&error, EX_TEMPFAIL,
                  "names have moved to %s, which no peer has sent, so a name may lead to its "
                  "former holder; add a peer that carries it",
                  names.unheld_council.text);
        status_problem(report, &error);
    }
    name_list_free(&names);
}
