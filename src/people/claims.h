/* What the user has asked of the registrar of names, and how far each request has come.
 *
 * A registrar with an owner takes a claim as one private letter (UN-RFC 0019 section 6).  A council
 * takes two public posts (UN-RFC 0054 section 8): a commit, which holds only a hash, and from an
 * hour to a week later a reveal.  Either then publishes its decision in its group. */
#ifndef UNSEEN_PEOPLE_CLAIMS_H
#define UNSEEN_PEOPLE_CLAIMS_H

#include "people/names.h"
#include "people/upkeep.h"

enum { CLAIM_NONCE_SIZE = 32 };

enum claim_action { CLAIM_NEW, CLAIM_RENEW, CLAIM_RELEASE };

/* The kind of draft that has been queued for its next step.  The file stores these numbers. */
enum claim_draft { CLAIM_NO_DRAFT, CLAIM_LETTER, CLAIM_POST };

struct claim {
    char name[CERTIFICATE_NAME_MAX + 1];
    enum claim_action action;
    int64_t held_until; /* the expiry of the user's certificate when the claim began; or 0 */
    enum claim_draft queued;

    int64_t committed; /* the Date of the commit that a node has taken; or 0 */
    struct msgid commit;
    uint8_t nonce[CLAIM_NONCE_SIZE];
    int64_t sent; /* the Date of the reveal or of the letter; or 0 */
};

enum claim_stage {
    CLAIM_TO_SEND,   /* the letter or a commit; also when a commit was not revealed in time */
    CLAIM_COMMITTED, /* it is too early for the reveal */
    CLAIM_TO_REVEAL,
    CLAIM_SENT,       /* the registrar has yet to decide */
    CLAIM_UNANSWERED, /* and should have by now */
    CLAIM_REFUSED,    /* a letter from the registrar says so */
    CLAIM_TAKEN,      /* another key has the name */
    CLAIM_DONE,
};

/* "claim", "renew" or "release", as the protocol has them. */
const char *claims_action_name(enum claim_action action);

/* The index-th claim in the file, or the one for a name.  False if there is none. */
MUST_CHECK bool claims_at(const struct upkeep *upkeep, size_t index, struct claim *claim);
MUST_CHECK bool claims_find(const struct upkeep *upkeep, struct span name, struct claim *claim);

/* A name has one claim at most, which keeps its index when it is stored again. */
void claims_store(struct upkeep *upkeep, const struct claim *claim);
void claims_remove(struct upkeep *upkeep, const char *name);

/* A claim for which nothing has been sent.  name must be valid. */
struct claim claims_make(const char *name, enum claim_action action, int64_t held_until);

/* As of names->now. */
enum claim_stage claims_stage(const struct names *names, const struct key *user,
                              const struct claim *claim);

/* Whether the time in which the registrar should have decided is over. */
bool claims_is_overdue(const struct claim *claim, int64_t now);

/* Each adds canonical JSON, with no line ending: of the claim, its commit, or its reveal. */
void claims_add_request(struct buf *out, const struct claim *claim);
void claims_add_commit(struct buf *out, const struct claim *claim);
void claims_add_reveal(struct buf *out, const struct claim *claim, const struct key *user);

/* For each private message with a proven sender: remembers it if its subject refuses a name. */
void claims_note_letter(struct spool *spool, const struct key *sender, struct span subject,
                        int64_t date);
bool claims_is_refusal(struct span subject);

#endif
