/* What the outbox keeps of one draft: its text, and how far the sending of it has come. */
#ifndef UNSEEN_OUTBOX_LETTER_H
#define UNSEEN_OUTBOX_LETTER_H

#include "base/buf.h"

#include <jansson.h>

/* A zeroed letter is empty. */
struct letter {
    struct buf text; /* an article that lacks what is added on signing; UTF-8 */
    int64_t written;

    struct buf article;  /* as signed.  It is saved before it is sent, so any node may have it */
    struct buf envelope; /* the same for the sealed submission that is on its way */
    struct buf inboxes;  /* the Group IDs that have taken a submission, each with a space after */
    struct buf offered;  /* the peers that it may have reached, each on a line */
    int64_t parked;      /* when a node last said "later", by its clock; or 0 */

    struct buf note; /* why it waits or was refused, as one clean line */
    int64_t noted;
};

void letter_free(struct letter *letter);

/* Replaces the note. */
void letter_note(struct letter *letter, struct span note);

/* Any header of the text; absent if there is none. */
struct span letter_header(const struct letter *letter, const char *name);

/* Adds one clean line that tells the draft from others: its subject, or what stands for one. */
void letter_add_title(struct buf *out, const struct letter *letter);

/* Adds the draft as unseen-ctl post would take it again, with newline after each line. */
void letter_add_source(struct buf *out, const struct letter *letter, const char *newline);

json_t *letter_to_json(const struct letter *letter);

/* Call letter_free either way. */
bool letter_from_json(const json_t *object, struct letter *letter);

#endif
