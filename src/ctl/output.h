/* Results on standard output, which options_finish checks. */
#ifndef UNSEEN_CTL_OUTPUT_H
#define UNSEEN_CTL_OUTPUT_H

#include "article/msgid.h"
#include "base/buf.h"
#include "config/options.h"
#include "spool/spool.h"

#include <jansson.h>

#define OUTPUT_JSON_OPTION(flag_address)                                                           \
    {                                                                                              \
        "json", .flag = (flag_address), .help = "print JSON"                                       \
    }

void output_span(struct span text);

/* Prints what a command has done as one clean line, unless -q was given. */
void output_say(const struct invocation *run, const char *format, ...) PRINTF_LIKE(2);

/* Prints value on a line and releases it. */
void output_json(json_t *value);

/* A list that is gathered in a spool session and printed after it, as lines or as a JSON array. Set
 * json and zero the rest. */
struct output_list {
    bool json;
    size_t count;
    struct buf pending;
};

/* Adds an item: as JSON the object, which it releases; else the line, cleaned. */
void output_add(struct output_list *list, json_t *object, const char *format, ...) PRINTF_LIKE(3);

/* Prints what has been added.  False once standard output takes no more. */
bool output_flush(struct output_list *list);

/* If complete, prints the rest and ends the list.  Frees it in any case. */
void output_finish(struct output_list *list, bool complete);

/* Fills a list.  wildmat is the command's optional argument, and absent if none was given. */
typedef bool output_lister(const char *state_dir, struct span wildmat, struct output_list *list,
                           struct error *error);

/* All of a command that lists, with --json as its one option.  Returns the exit status. */
int output_run_listing(struct program program, output_lister *fill, int argc, char **argv);

/* A Message-ID as typed.  Shells take angle brackets for their own, so they may be left out. */
MUST_CHECK bool output_read_id(const char *argument, struct msgid *id, struct error *error);

/* The failure for a Message-ID that is not held. */
bool output_not_held(const char *id, struct error *error);

/* Fails for the ID of a private message, within a session. */
MUST_CHECK bool output_check_not_mail(struct spool *spool, const struct msgid *id,
                                      struct error *error);

/* As much of a subject or a name as a line of a listing has room for. */
struct span output_label(struct span text);

#endif
