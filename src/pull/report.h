/* The summary of a pull. */
#ifndef UNSEEN_PULL_REPORT_H
#define UNSEEN_PULL_REPORT_H

#include "pull/pull.h"

/* As JSON, or as a line for each peer.  With nothing new, the lines are for a terminal only. */
void report_print(const struct pull *pull, uint64_t expired);

/* The JSON, as one line.  Free it. */
char *report_json(const struct pull *pull);

#endif
