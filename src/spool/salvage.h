/* Reads the sound pages of a damaged file.  Berkeley DB gives up at the first bad page, and cannot
 * reach the pages below a bad branch.  Private to this folder. */
#ifndef UNSEEN_SPOOL_SALVAGE_H
#define UNSEEN_SPOOL_SALVAGE_H

#include "spool/session.h"

struct salvage;

/* Reads FOLDER_DATABASE or FOLDER_SPARE once, to find out which table each page belongs to.  A file
 * that is missing has no rows.  A page that the disk cannot read is a bad page.  Hold the folder's
 * lock until salvage_close. */
struct salvage *salvage_open(const struct folder *folder, const char *name, struct error *error);

/* False if reading failed for a reason that says nothing of the file.  It takes NULL. */
MUST_CHECK bool salvage_close(struct salvage *salvage, struct error *error);

uint64_t salvage_bad_pages(const struct salvage *salvage);

/* Whether every row of the table can be read. */
bool salvage_is_whole(const struct salvage *salvage, enum table table);

/* Visits the rows that can be read, in no order.  Rows of the spare file are given under the table
 * that they are copies of. */
typedef void salvage_visitor(void *context, enum table table, struct span key, struct span value);
void salvage_rows(struct salvage *salvage, enum table table, salvage_visitor *visit, void *context);

/* The lowest sequence number above `after` of which a piece of a body is left; or 0. */
uint64_t salvage_next_body(struct salvage *salvage, uint64_t after);

/* Replaces the contents of raw with what is left of that body.  True if that is the whole article,
 * by the hash in its Message-ID. */
MUST_CHECK bool salvage_read_body(struct salvage *salvage, uint64_t sequence, struct buf *raw);

#endif
