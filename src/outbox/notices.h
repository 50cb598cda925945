/* The local group in which the user reads that a draft was refused, and of the events of
 * outbox/events.h.  A draft's notice lasts until it is retried or dropped.  No number is given
 * twice. */
#ifndef UNSEEN_OUTBOX_NOTICES_H
#define UNSEEN_OUTBOX_NOTICES_H

#include "article/msgid.h"
#include "outbox/outbox.h"

#define NOTICES_GROUP "local.notices"

struct notices {
    struct outbox_item *items; /* refused drafts and events, by rising notices_number */
    size_t count;
    uint32_t high; /* the last number given; 0 if the group has never had a notice */
};

struct notice {
    uint32_t number;
    struct msgid id;
    int64_t date;
    struct buf subject; /* clean UTF-8 */
    struct buf body;    /* the same, in CRLF lines: the reason, what to do, and the whole draft */
};

/* Reads no draft.  Call notices_free either way. */
bool notices_list(const char *state_dir, struct notices *notices, struct error *error);
void notices_free(struct notices *notices);

/* The number and the ID of an item's notice. */
uint32_t notices_number(const struct outbox_item *item);
struct msgid notices_id(const struct outbox_item *item);

/* FILE_MISSING if it has gone since it was listed.  Call notices_release either way. */
enum file_status notices_load(const char *state_dir, const struct outbox_item *item,
                              struct notice *notice, struct error *error);

/* Adds the subject and the body for a refused draft. */
void notices_describe(struct notice *notice, uint32_t draft, const struct queued *queued);
void notices_release(struct notice *notice);

#endif
