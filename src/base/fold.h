/* Text for comparing, in which letter case and the way accents were typed make no difference. */
#ifndef UNSEEN_BASE_FOLD_H
#define UNSEEN_BASE_FOLD_H

#include "base/buf.h"

/* Adds text with Unicode's case folding, in NFC.  A run that is not UTF-8 is added as it is. */
void fold_add(struct buf *out, struct span text);

/* The same for searching, where it also makes no difference which of these was typed: a dotted or a
 * dotless i, straight or curly quotation marks, any dash, a ligature or its letters, a wide or a
 * narrow form, Greek with or without its accents, and "ё" or "е".  Invisible characters are left
 * out. */
void fold_add_loosely(struct buf *out, struct span text);

#endif
