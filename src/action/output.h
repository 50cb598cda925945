/* The parts of a command's answer that need no standard output.  ctl/output.h prints them. */
#ifndef UNSEEN_ACTION_OUTPUT_H
#define UNSEEN_ACTION_OUTPUT_H

#include "article/msgid.h"
#include "base/buf.h"
#include "spool/spool.h"

#include <jansson.h>

#define CTL_PROGRAM "unseen-ctl"
#define CTL_GROUP_HELP "GROUP is a Group ID, or a name that only one group has."
#define CTL_WHO_HELP                                                                               \
    "WHO is a fingerprint, a contact's name, a certified @name, or a name as shown: Bo~dvi6."

/* A list that is gathered in a spool session and printed after it, as lines or as a JSON array. Set
 * json and zero the rest. */
struct output_list {
    bool json;
    size_t count;
    struct buf pending;
};

/* Adds an item: as JSON the object, which it releases; else the line, cleaned. */
void output_add(struct output_list *list, json_t *object, const char *format, ...) PRINTF_LIKE(3);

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
