/* The notices of what has happened to the user's posts and groups.  They are numbered together with
 * those of refused drafts, and outbox/notices.h reads both. */
#ifndef UNSEEN_OUTBOX_EVENTS_H
#define UNSEEN_OUTBOX_EVENTS_H

#include "article/msgid.h"
#include "crypto/key.h"
#include "outbox/outbox.h"

/* Zeroed, it is empty.  Nothing private belongs in it. */
struct event {
    struct buf key; /* tells it from all other events */
    struct buf subject, body;
    int64_t date;
    json_t *submission; /* what is needed to recognise its rejection; or NULL */
};

void events_free(struct event *event);

/* Leaves its notice, dated now and cleaned, unless there is one with the same key. */
MUST_CHECK bool events_add(const char *state_dir, const struct event *event, struct error *error);

/* Fills all but the key.  FILE_MISSING if it has gone since it was listed.  Call events_free either
 * way. */
MUST_CHECK enum file_status events_load(const char *state_dir, const struct outbox_item *item,
                                        struct event *event, struct error *error);

/* For a draft that its group's moderators have been sent. */
MUST_CHECK bool events_add_submitted(const char *state_dir, const struct queued *queued,
                                     struct error *error);

/* For each private message whose sender is proven.  If it turns down a submission that went to that
 * sender, this leaves a notice which points to the message and repeats nothing of it. */
bool events_is_rejection(struct span subject);
MUST_CHECK bool events_add_rejected(const char *state_dir, const struct msgid *message,
                                    const struct key *sender, struct span subject,
                                    struct error *error);

#endif
