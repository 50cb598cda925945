/* What the files of this folder share.  Nothing outside it includes this. */
#ifndef UNSEEN_SPOOL_SESSION_H
#define UNSEEN_SPOOL_SESSION_H

#include "base/buf.h"
#include "base/map.h"
#include "spool/folder.h"
#include "spool/spool.h"

#include <db.h>

/* src/README gives the keys and values of each.  Add at the end: an upgrade creates those that
 * the spool has not counted. */
enum table {
    TABLE_STATE,
    TABLE_GROUPS,
    TABLE_HISTORY,
    TABLE_BODIES,
    TABLE_OVERVIEW,
    TABLE_MEMBERS,
    TABLE_RELATIONS,
    TABLE_REFUSALS,
    TABLE_DEFERRED,
    TABLE_FORGET,
    TABLE_FILES,
    TABLE_CERTIFICATES,
    TABLE_KNOWN,
    TABLE_LISTS,
    TABLE_OLD_NUMBERS,
    TABLE_MAIL,
    TABLE_ENVELOPES,
    TABLE_SPARE, /* in a file of its own: see spool/table.h */
    TABLE_REPORTS,
    TABLE_COUNT
};

/* Stored in this order: add at the end. */
enum counter {
    COUNTER_SEQUENCE,   /* the last given to an article, held or deferred */
    COUNTER_GENERATION, /* grows with each article handled */
    COUNTER_GROUPS,     /* the last index given to a group */
    COUNTER_HELD,
    COUNTER_DEFERRED,     /* with or without their bodies */
    COUNTER_TABLES,       /* those created; format 1 does not count them */
    COUNTER_UPGRADES,     /* the steps of spool/upgrade.c that are done */
    COUNTER_ABSENT,       /* how many entries have ever been given FATE_ABSENT */
    COUNTER_NUMBER_FLOOR, /* see spool/numbers.h */
    COUNTER_COUNT
};

/* Their row in the table "state". */
#define SESSION_COUNTERS_ROW "counters"

/* The octets of an article's sequence number in a key. */
enum { SEQUENCE_WIDTH = 6 };

struct spool {
    struct folder folder;
    bool writing;
    DB_ENV *env; /* NULL when there is no spool */
    DB_TXN *txn; /* NULL when reading */
    DB *tables[TABLE_COUNT];
    DBC *appenders[TABLE_COUNT];
    struct error error;
    bool is_damaged;     /* the error is about what is stored, not about the disk or memory */
    bool is_restored;    /* the folder has a backup's mark, which this session acts on */
    char complaint[200]; /* Berkeley DB's first message */
    uint64_t counters[COUNTER_COUNT], counters_read[COUNTER_COUNT];
    struct map groups;        /* by Group ID: those that this session has touched */
    struct map groups_parsed; /* those of them whose manifests are in memory */
    size_t groups_weight;
    size_t changed_octets; /* about how much it has put and deleted */
    struct buf key, value, spare_key;
};

/* As spool_open_to_shrink, so it works on a full disk, but takes the spool in whatever format it
 * has.  Set moves_pages if the session is to call table_compact. */
struct spool *session_open_with_reserve(const char *state_dir, bool moves_pages, size_t *octets,
                                        struct error *error);

/* One transaction of any size, in a spool that is thrown away after a failure. */
struct spool *session_open_to_fill(const char *state_dir, struct error *error);

/* Only the folder, under its exclusive lock.  What a crash has left is recovered if the damage
 * allows; if it does not, is_damaged is set. */
struct spool *session_open_to_replace(const char *state_dir, struct error *error);

/* Records the session's first failure, from a Berkeley DB result.  True if result is 0. */
bool session_check(struct spool *spool, int result, const char *action);

/* Records that what is stored contradicts itself. */
void session_damaged(struct spool *spool, const char *what);

/* Writes changed groups back, and releases all. */
void session_flush_groups(struct spool *spool);

/* Schedules a row to be deleted at that time. */
void session_forget_at(struct spool *spool, int64_t time, enum table table, struct span key);

#endif
