/* Brings a spool of an older format up to date.  Private to this folder: opening a spool does it.
 *
 * A new table needs only its name in table.c.  Any other change of what is stored needs a step: a
 * function, and a row at the end of the list in upgrade.c.  A step is called once for each held
 * article, or for each row of one table, over as many transactions as that takes.  Each transaction
 * stores how far it came, so after a kill or a full disk the next program to open the spool goes on
 * from there. */
#ifndef UNSEEN_SPOOL_UPGRADE_H
#define UNSEEN_SPOOL_UPGRADE_H

#include "spool/articles.h"
#include "spool/session.h"

struct upgrade_step {
    /* Either this, which gets the articles in the order of their arrival... */
    void (*article)(struct spool *spool, const struct held *held);

    /* ...or this, which gets a copy of each row of the table, in the order of the keys.  It may
     * change the table, and will then meet the rows that it adds further on. */
    void (*row)(struct spool *spool, struct span key, struct span value);
    enum table table;

    /* ...or this, which does a little work after *position and moves that on.  The position starts
     * empty.  False at the end. */
    bool (*next)(struct spool *spool, struct buf *position);
};

/* Format 1 kept edits, cancels, shares, epochs and markers as plain relations, which had to be read
 * whole to answer any question.  The first step is for each relation, the second for each group. */
void upgrade_relations_rank(struct spool *spool, struct span key, struct span value);
void upgrade_relations_decide(struct spool *spool, struct span key, struct span value);

/* In upgrade_spare.c */
void upgrade_spare_manifests(struct spool *spool, const struct held *held);
bool upgrade_spare_rows(struct spool *spool, struct buf *position);
bool upgrade_clear_pages(struct spool *spool, struct buf *position);

/* In format 2, only its sentence told some kinds of refusal from the rest. */
void upgrade_refusal_codes(struct spool *spool, struct span key, struct span value);

bool upgrade_take_notices(struct spool *spool, struct buf *position); /* in outbox/ */

/* Records that the spool has every table and needs no step, as a new one does. */
void upgrade_mark_current(struct spool *spool);

bool upgrade_is_due(const struct spool *spool);

/* Takes the lock for one transaction at a time, and shows its progress on a terminal. */
MUST_CHECK bool upgrade_run(const char *state_dir, struct error *error);

#endif
