/* The B-trees of a session, as sorted maps of octets.  Private to this folder.
 *
 * Most tables hold something that cannot be fetched or worked out again.  Each change to one of
 * them is repeated in TABLE_SPARE, in the same transaction, so that one bad page costs nothing.
 * Only spool/rebuild.c and the audit read that copy. */
#ifndef UNSEEN_SPOOL_TABLE_H
#define UNSEEN_SPOOL_TABLE_H

#include "spool/session.h"

/* Creates all tables in a new database, and then returns true.  Otherwise each is opened when first
 * used. */
bool table_prepare(struct spool *spool);

/* Creates the tables that an older format lacks. */
void table_create_new(struct spool *spool);

const char *table_name(enum table table);

bool table_has_spare(enum table table);

/* Whether this row of such a table is copied.  A relation's second row follows from its first. */
bool table_row_has_spare(enum table table, struct span key);

/* The key of a row's copy, valid until the next change to any table. */
struct span table_spare_key(struct spool *spool, enum table table, struct span key);

/* Copies a row of a table that has a spare.  table_put does so by itself. */
void table_copy_to_spare(struct spool *spool, enum table table, struct span key, struct span value);

/* Moves about that many octets of rows, from *position on, toward the start of the file, and cuts
 * off the file's free end.  Advances *position, or empties it at the end of the table.  Returns the
 * octets that it went through. */
size_t table_compact(struct spool *spool, enum table table, struct buf *position, size_t octets);

void table_close_cursors(struct spool *spool);
void table_close_all(struct spool *spool);

/* The session's two scratch buffers, emptied, for building a row. */
struct buf *table_key(struct spool *spool);
struct buf *table_value(struct spool *spool);

/* A key in the first of those: a word that says what sort of row it is, and then name. */
struct span table_named_key(struct spool *spool, const char *sort, struct span name);

/* *value is valid until the next call on that table. */
bool table_get(struct spool *spool, enum table table, struct span key, struct span *value);

/* The same, but a missing row gives an empty value, from which base/pack.h reads zeros. */
struct span table_read(struct spool *spool, enum table table, struct span key);

bool table_has(struct spool *spool, enum table table, struct span key);
bool table_has_prefix(struct spool *spool, enum table table, struct span prefix);

void table_put(struct spool *spool, enum table table, struct span key, struct span value);

/* As table_put, and expiry deletes the row once that time has passed. */
void table_put_until(struct spool *spool, enum table table, struct span key, struct span value,
                     int64_t until);

/* As table_put; faster when keys come in order. */
void table_append(struct spool *spool, enum table table, struct span key, struct span value);

/* Says whether the row was there. */
bool table_delete(struct spool *spool, enum table table, struct span key);

/* An estimate of the part of the rows, from 0 to 1, whose keys are below key. */
double table_part_below(struct spool *spool, enum table table, struct span key);

/* A walk over the rows whose keys have some prefix.  The table may change meanwhile. */
struct scan {
    struct span key; /* after the prefix; with value, valid until the next step */
    struct span value;

    struct spool *spool;
    enum table table;
    DBC *cursor;
    struct buf start;
    size_t prefix_len;
    bool started;
};

/* Starts at the first key not below start, whose first prefix_len octets are the prefix. */
struct scan table_scan_from(struct spool *spool, enum table table, struct span start,
                            size_t prefix_len);

/* The same, from the first key above last. */
struct scan table_scan_after(struct spool *spool, enum table table, struct span last,
                             size_t prefix_len);

struct scan table_scan(struct spool *spool, enum table table, struct span prefix);

/* Steps to the next row.  When there is none, it ends the scan and returns false. */
bool table_next(struct scan *scan);

/* As table_next, but backwards, from the last key below start. */
bool table_previous(struct scan *scan);

void table_delete_current(struct scan *scan);

/* For leaving a scan early; harmless after its end. */
void table_end(struct scan *scan);

#endif
