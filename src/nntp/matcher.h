/* A wildmat made ready for many or long texts, as a newsreader's commands bring them.  It reads
 * each character of a text once, and spends on it one step for every 64 characters of the wildmat.
 */
#ifndef UNSEEN_NNTP_MATCHER_H
#define UNSEEN_NNTP_MATCHER_H

#include "base/span.h"

struct matcher;

/* Matches as wildmat_match does. */
struct matcher *matcher_for_wildmat(struct span wildmat);

/* For the single pattern of XPAT (RFC 2980 section 3.3).  "," and "!" are ordinary characters
 * there,
 * "\" outside a set makes the next one ordinary, and a set may be negated by "^" too. */
struct matcher *matcher_for_xpat(struct span pattern);

bool matcher_matches(struct matcher *matcher, struct span text);

/* matcher may be NULL. */
void matcher_free(struct matcher *matcher);

#endif
