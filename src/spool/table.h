/* The B-trees of a session, as sorted maps of octets.  Private to this folder. */
#ifndef UNSEEN_SPOOL_TABLE_H
#define UNSEEN_SPOOL_TABLE_H

#include "spool/session.h"

/* Creates all tables in a new database, and then returns true.  Otherwise each is opened when first
 * used. */
bool table_prepare(struct spool *spool);

/* Creates the tables that an older format lacks. */
void table_create_new(struct spool *spool);

void table_close_cursors(struct spool *spool);
void table_close_all(struct spool *spool);

/* The session's two scratch buffers, emptied, for building a row. */
struct buf *table_key(struct spool *spool);
struct buf *table_value(struct spool *spool);

/* *value is valid until the next call on that table. */
bool table_get(struct spool *spool, enum table table, struct span key, struct span *value);

void table_put(struct spool *spool, enum table table, struct span key, struct span value);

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
    DBC *cursor;
    struct buf start;
    size_t prefix_len;
    bool started;
};

/* Starts at the first key not below start, whose first prefix_len octets are the prefix. */
struct scan table_scan_from(struct spool *spool, enum table table, struct span start,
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
