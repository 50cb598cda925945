/* What became of each draft, for the user and for the exit status. */
#ifndef UNSEEN_PUSH_REPORT_H
#define UNSEEN_PUSH_REPORT_H

#include "base/log.h"
#include "outbox/queued.h"

enum outcome { OUTCOME_SENT, OUTCOME_SUBMITTED, OUTCOME_WAITING, OUTCOME_REFUSED, OUTCOME_COUNT };

/* Set the first two and zero the rest. */
struct report {
    const struct log *log;
    bool json;
    const char *peer; /* once one is chosen */
    int failure;      /* the gravest status so far */
    size_t counts[OUTCOME_COUNT];
    json_t *drafts;
};

/* Notes it for the summary alone. */
void report_count(struct report *report, uint32_t number, const struct queued *queued,
                  enum outcome outcome);

/* Notes it, and tells the user.  The reason is the draft's note. */
void report_draft(struct report *report, uint32_t number, const struct queued *queued,
                  enum outcome outcome);

/* The same for a draft that --dry-run would send. */
void report_rehearsal(struct report *report, uint32_t number, const struct queued *queued);

/* Follows report_draft, for one that was sent although the peer did not keep all its files. */
void report_lost_files(struct report *report, uint32_t number, unsigned count);

void report_failure(struct report *report, const struct error *error);

/* Prints the JSON if that was asked for, frees the report, and returns the status to exit with. */
int report_finish(struct report *report);

#endif
