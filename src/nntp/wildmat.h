/* Wildmats (RFC 3977, section 4): patterns joined by commas, of which the last that matches
 * decides, and "!" before one makes that a no.  As on nodes, a pattern may also hold sets such as
 * [a-f] and [!0-9], and the first may be a "!" pattern. */
#ifndef UNSEEN_NNTP_WILDMAT_H
#define UNSEEN_NNTP_WILDMAT_H

#include "base/buf.h"

/* What a NEWNEWS command of 512 octets leaves for its wildmat. */
enum { WILDMAT_NEWNEWS_OCTETS = 512 - (sizeof "NEWNEWS  yyyymmdd hhmmss GMT\r\n" - 1) };

/* For a group's name.  At worst it takes time in proportion to the two lengths multiplied, so use
 * nntp/matcher.h for long texts, and for a reader's wildmat against every group. */
bool wildmat_match(struct span wildmat, struct span name);

/* The same for a single pattern, in which "," and "!" are ordinary characters. */
bool wildmat_match_pattern(struct span pattern, struct span name);

/* Whether it is UTF-8 without white space, controls or an empty pattern. */
bool wildmat_is_valid(struct span wildmat);

/* Whether a single pattern matches any Group ID at all. */
bool wildmat_pattern_fits_group(struct span pattern);

/* Takes from *rest a wildmat of at most room octets and puts it in piece.  False when no more is
 * asked for.  Each piece repeats the later "!" patterns, so together they match what the whole
 * does.  Where those do not all fit, the pieces match more, never less: check what arrives against
 * the whole.  A single pattern longer than room becomes "*". */
MUST_CHECK bool wildmat_next_piece(struct span *rest, size_t room, struct buf *piece);

#endif
