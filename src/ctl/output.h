/* Results on standard output, which options_finish checks. */
#ifndef UNSEEN_CTL_OUTPUT_H
#define UNSEEN_CTL_OUTPUT_H

#include "action/output.h"
#include "config/options.h"

void output_span(struct span text);

/* Prints what a command has done as one clean line, unless -q was given. */
void output_say(const struct invocation *run, const char *format, ...) PRINTF_LIKE(2);

/* Prints value on a line and releases it. */
void output_json(json_t *value);

/* Prints what has been added.  False once standard output takes no more. */
bool output_flush(struct output_list *list);

/* If complete, prints the rest and ends the list.  Frees it in any case. */
void output_finish(struct output_list *list, bool complete);

#endif
