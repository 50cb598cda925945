/* What the leaf has to tell the user: that a draft was refused, a post approved, and so on.  Every
 * notice is stored as a message of spool/mail.h that has no author.  A public one is in the clear,
 * in the list of local.notices.  A private one is sealed, in the list of local.mail. */
#ifndef UNSEEN_OUTBOX_NOTICES_H
#define UNSEEN_OUTBOX_NOTICES_H

#include "outbox/queued.h"
#include "spool/mail.h"

#define NOTICES_GROUP "local.notices"

/* Zeroed, it is empty.  The subject and the body are cleaned when it is stored. */
struct notice {
    struct buf key;  /* names its cause, and tells it from all other notices */
    uint64_t tag;    /* stands for the key where only its outbox_tag is known */
    struct msgid id; /* for a private one, or one that is shown without being stored */
    uint32_t number; /* in its group; 0 for the next */
    int64_t date;    /* 0 for now */
    struct buf subject, body;
    struct buf details; /* what the leaf needs later, and does not show */
};

void notices_release(struct notice *notice);

/* That a draft was refused: the reason, what to do, and the whole draft. */
struct notice notices_of_refusal(uint32_t draft, const struct queued *queued);

/* That a draft has gone to its group's moderators.  The details are a JSON object with the group,
 * the subject and the inboxes, by which a rejection is recognised. */
struct notice notices_of_submission(const struct queued *queued);

/* Adds the notice as an unsigned article with that ID. */
void notices_add_article(struct buf *out, const struct notice *notice, const struct msgid *id);

/* The next two need a writing session. */

/* Stores a public notice, unless there is one with its key.  Since strangers can cause some, only
 * the newest thousand are kept, besides those of refused drafts. */
void notices_add(struct spool *spool, const struct notice *notice);

/* Removes the public notices whose keys start like this, because their cause has gone. */
void notices_withdraw(struct spool *spool, const char *start);

/* As notices_add, in a session of its own.  It releases the notice. */
MUST_CHECK bool notices_tell(const char *state_dir, struct notice notice, struct error *error);

/* Removes the notice of a draft's refusal, public or private, in sessions of its own. */
MUST_CHECK bool notices_withdraw_refusal(const char *state_dir, uint32_t draft,
                                         struct error *error);

/* Steps through the public notices, newest first.  Zero *at to begin.  *details lasts until the
 * next call into the spool. */
MUST_CHECK bool notices_previous(struct spool *spool, struct mail *at, struct span *details);

#endif
