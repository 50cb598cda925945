/* Text for comparing, in which letter case and the way accents were typed make no difference. */
#ifndef UNSEEN_BASE_FOLD_H
#define UNSEEN_BASE_FOLD_H

#include "base/buf.h"

/* Adds text with Unicode's case folding, in NFC.  A run that is not UTF-8 is added as it is. */
void fold_add(struct buf *out, struct span text);

#endif
