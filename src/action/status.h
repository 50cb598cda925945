/* The report of "unseen-ctl status".  Each part of it has a file status_NAME.c, a line at the end
 * of this header, and a row in status.c. */
#ifndef UNSEEN_ACTION_STATUS_H
#define UNSEEN_ACTION_STATUS_H

#include "config/options.h"
#include "private/opening.h"

#include <jansson.h>

enum { STATUS_MAX_AGE_HOURS = 6 }; /* the default */

/* A part adds both lines for people and a member for scripts; only one form is printed. */
struct status_report {
    const struct invocation *run;
    int64_t max_age;    /* how long a pull or a draft may be overdue, in seconds */
    bool hides_private; /* from a reader that has not logged in */

    int64_t now;
    struct buf screen; /* lines that start with a label, padded to nine columns */

    /* Filled by the calls below */
    struct buf headline;
    json_t *object, *problems;
    int status; /* what --check exits with: of the first problem, or of a failed read */

    /* Filled by status_add_pulls */
    json_t *peers;
    int64_t tried, completed; /* the latest, over all peers */
};

/* Fills a report in which the first three members are set and the rest is zero.  Release it with
 * status_free. */
void status_gather(struct status_report *report);
void status_free(struct status_report *report);

/* Adds the report as people read it. */
void status_add_text(struct buf *out, const struct status_report *report);

/* Sets a member of the JSON to value, which it takes over.  NULL gives null. */
void status_set(struct status_report *report, const char *name, json_t *value);

/* Reports something that the user should act on, in place of "All is well". */
void status_problem(struct status_report *report, const struct error *problem);

/* For a part that could not be read: reports why, and sets its member to null. */
void status_fail(struct status_report *report, const char *name, const struct error *error);

/* Adds a time to the screen, with how long ago it was.  0 is "never". */
void status_print_time(struct status_report *report, int64_t time);

/* The parts */
void status_add_spool(struct status_report *report);
void status_add_files(struct status_report *report);
void status_add_pulls(struct status_report *report);
void status_add_outbox(struct status_report *report);
void status_add_key(struct status_report *report);
void status_add_names(struct status_report *report);
void status_add_private(struct status_report *report);

/* The two forms of that last part, which "unseen-ctl private" prints too. */
json_t *status_private_json(const struct reading_state *reader,
                            const struct private_counts *counts);
void status_private_text(struct buf *out, const struct reading_state *reader,
                         const struct private_counts *counts);

#endif
