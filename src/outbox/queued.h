/* What the outbox keeps of one draft: its text, and how far the sending of it has come. */
#ifndef UNSEEN_OUTBOX_QUEUED_H
#define UNSEEN_OUTBOX_QUEUED_H

#include "article/group_id.h"
#include "base/buf.h"

#include <jansson.h>

/* Zeroed, it is empty. */
struct queued {
    struct buf kind; /* a name from draft/kinds.h; empty in a draft of the first release */
    struct buf text; /* an article that lacks what is added on signing; UTF-8 */
    struct buf
        sealed;    /* ASCII.  If not empty it hides the real text, and text only says where to */
    json_t *state; /* what its kind must remember between runs; or NULL */
    int64_t written;
    struct buf blobs;   /* the text's Blobs, also when it is sealed: see files/own.h */
    struct buf portals; /* the set that X-Allow has let it past, as guard/portal.h writes one */

    struct buf article;  /* as signed.  It is saved before it is sent, so any node may have it */
    struct buf envelope; /* the same for the sealed submission that is on its way */
    struct buf inboxes;  /* the Group IDs that have taken a submission, each with a space after */
    struct buf offered;  /* the peers that it may have reached, each on a line */
    int64_t parked;      /* when a node last said "later", by its clock; or 0 */
    int64_t over_quota;  /* the same for "quota" */

    struct buf note; /* why it waits or was refused, as one clean line */
    int64_t noted;
    bool locked; /* the note is that the passphrase was wrong, or not to be had */

    /* No file may say to whom a letter goes.  So its text names only local.mail, and its article is
     * stored as a sealed box to the author. */
    struct buf sealed_article;   /* ASCII; until queued_open_article */
    const struct key *sealed_to; /* from then on; not stored */
    struct group_id recipient;   /* the inbox, once the sealed text has been opened; not stored */
};

void queued_free(struct queued *queued);

/* Replaces the note. */
void queued_note(struct queued *queued, struct span note);

/* Any header of the text; absent if there is none. */
struct span queued_header(const struct queued *queued, const char *name);

/* Where it goes: the recipient if that is known, and else the text's Newsgroups. */
struct span queued_group(const struct queued *queued);

/* Whether it has an article, sealed or not. */
bool queued_is_signed(const struct queued *queued);

/* Opens the sealed article, if there is one, and has the article sealed whenever it is stored from
 * now on.  author must outlive queued.  False if it is damaged. */
MUST_CHECK bool queued_open_article(struct queued *queued, const struct key_pair *author);

/* Whether it is a post or a letter, sealed or not, and no chat line, reaction or control. */
bool queued_is_post(const struct queued *queued);

/* Adds one clean line that tells the draft from others: its subject, or what stands for one. */
void queued_add_title(struct buf *out, const struct queued *queued);

/* Adds a draft's text as the post that would be composed to the same again, but for its files.  The
 * lines end in LF, and are not cleaned. */
void queued_add_source(struct buf *out, struct span text);

json_t *queued_to_json(const struct queued *queued);

/* Call queued_free either way. */
MUST_CHECK bool queued_from_json(const json_t *object, struct queued *queued);

#endif
