/* Binary records.  Numbers are big-endian, so that keys sort by them. */
#ifndef UNSEEN_BASE_PACK_H
#define UNSEEN_BASE_PACK_H

#include "base/buf.h"

/* Adds the low width octets of number. */
void pack_number(struct buf *out, uint64_t number, size_t width);

/* Adds a time in six octets that sort as times do, before 1970 too. */
void pack_time(struct buf *out, int64_t time);

void pack_octets(struct buf *out, const void *octets, size_t len);

/* Adds text of at most 65,535 octets, after its length. */
void pack_text(struct buf *out, struct span text);

/* Each takes from *record what the matching pack call added.  Past the end they give zeros and
 * nothing, so a field added to a record later reads as zero from older records. */
uint64_t unpack_number(struct span *record, size_t width);
int64_t unpack_time(struct span *record);
void unpack_octets(struct span *record, void *octets, size_t len);
struct span unpack_text(struct span *record);

#endif
