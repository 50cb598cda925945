/* The line with which a newsreader introduces a quotation: "On 12/26/26 4:25 PM, Bo~dvi6 wrote:".
 * Its words depend on the reader, the language and the user's settings, so it is known by the
 * author's name and by its numbers (guard/moment.h).  It is replaced whole only if every word of it
 * is known to be a reader's (guard/wording.h). */
#ifndef UNSEEN_GUARD_ATTRIBUTION_H
#define UNSEEN_GUARD_ATTRIBUTION_H

#include "base/buf.h"

/* The post that is followed up.  All is zero if there is none. */
struct quoted {
    struct span name;        /* of its author, as we show it: "Bo~dvi6" */
    struct span fingerprint; /* of the same */
    int64_t date;
    struct span text;
};

/* Text is in lines that end in LF. */

/* Takes out the date of a quoted post where it is given in local time, which tells the user's time
 * zone.  A bare attribution becomes "NAME wrote:".  In a longer sentence only the date and time
 * are cut, and "[...]" stands for them.  Says whether it did that. */
bool attribution_hide_time(struct buf *text, const struct quoted *quoted);

/* Adds the lines that the user wrote: all but attributions, quotations and the signature, and
 * without empty lines at either end. */
void attribution_add_own_text(struct buf *out, struct span text, const struct quoted *quoted);

#endif
