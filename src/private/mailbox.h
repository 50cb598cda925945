/* The user's private messages: opening them, filing them, and reading them again. */
#ifndef UNSEEN_PRIVATE_MAILBOX_H
#define UNSEEN_PRIVATE_MAILBOX_H

#include "article/manifest.h"
#include "identity/reading_key.h"
#include "outbox/notices.h"
#include "spool/articles.h"
#include "spool/mail.h"

#define MAILBOX_GROUP "local.mail"

enum { MAILBOX_RETENTION_DAYS = 90 }; /* that we ask of nodes, so that a holiday loses no mail */

enum { MAILBOX_MOST_LACKING = 256 };

/* What opening has come to. */
struct mailbox_tally {
    uint64_t messages; /* now in local.mail, and received from a key that is not ignored */
    uint64_t unreadable;

    /* What those messages answer, but is not here.  The user may have sent it from elsewhere. */
    struct msgid lacking[MAILBOX_MOST_LACKING];
    size_t lacking_count;
};

/* Opens and checks all messages that wait, in sessions of its own, and adds to *tally.  It also
 * drops those that have been unreadable for 90 days. */
MUST_CHECK bool mailbox_open_waiting(const char *state_dir, const struct key_pair *user,
                                     struct mailbox_tally *tally, struct error *error);

/* Keeps the copy of a message that a node has taken, unless it is kept already. */
MUST_CHECK bool mailbox_keep_sent(const char *state_dir, const struct key_pair *user,
                                  const struct article *outer, const struct article *inner,
                                  struct error *error);

/* The same for an article from anybody's inbox, if it turns out to be a letter that the user has
 * sent and that is not here yet.  Sets *kept if so. */
MUST_CHECK bool mailbox_keep_if_sent(const char *state_dir, const struct key_pair *user,
                                     const struct article *outer, bool *kept, struct error *error);

/* Puts a notice into local.mail, in a writing session.  It takes no secret, and replaces
 * one with the same ID. */
void mailbox_add_notice(struct spool *spool, const struct reading_state *reader,
                        const struct notice *notice);

/* Loads an opened message as private/plain.h describes it.  Call articles_release either way. */
MUST_CHECK bool mailbox_load(struct spool *spool, const struct reading_key *key,
                             const struct msgid *id, struct held *held);

/* Loads the reaction that counts from the other party of a message.  Its Reaction is empty if it
 * takes one back.  Call articles_release either way. */
MUST_CHECK bool mailbox_load_reaction(struct spool *spool, const struct reading_key *key,
                                      const struct article *message, struct held *reaction);

/* Whether a post has come to the user for approval, even if it was rejected.  It takes no key. */
bool mailbox_was_submitted(struct spool *spool, const struct msgid *post);

/* What is remembered of the manifest of the user's inbox; zeros while no node is known to have it.
 */
struct mailbox_manifest {
    int64_t serial, expires;
    bool lacks_pdf; /* it is as unseen 0.1.0 published it, which took only pictures */
};

struct mailbox_manifest mailbox_manifest_of(const struct manifest *manifest);

struct mailbox_manifest mailbox_manifest(struct spool *spool);

/* In a session of its own, if it differs.  The serial never goes down. */
MUST_CHECK bool mailbox_note_manifest(const char *state_dir, struct mailbox_manifest seen,
                                      struct error *error);

/* How many files of strangers' letters the last pull left for want of room, and the call that
 * records that, in a session of its own. */
uint64_t mailbox_files_waiting(struct spool *spool);
MUST_CHECK bool mailbox_note_files_waiting(const char *state_dir, uint64_t count,
                                           struct error *error);

/* The highest number of local.mail that a newsreader has been given; 0 if that is not known. */
uint32_t mailbox_seen(const char *state_dir);

/* Raises that number.  A failure only leaves mail counted as new. */
bool mailbox_note_seen(const char *state_dir, uint32_t number, struct error *error);

/* How many received messages have a higher number than seen. */
uint32_t mailbox_count_new(struct spool *spool, uint32_t seen);

#endif
