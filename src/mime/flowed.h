/* format=flowed (RFC 3676), which GMime leaves to its caller. */
#ifndef UNSEEN_MIME_FLOWED_H
#define UNSEEN_MIME_FLOWED_H

#include "base/buf.h"

/* Adds text with each paragraph on one line, ending in LF.  delete_space is DelSp=yes. */
void flowed_add_joined(struct buf *out, struct span text, bool delete_space);

#endif
