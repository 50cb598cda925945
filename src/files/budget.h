/* Removes the files that no held article uses, and keeps fetched files within the setting
 * file_budget.  They get less room where the disk is small, so that they always leave room for
 * articles.  Those fetched longest ago go first, but never a letter's or an archived article's.
 * Removing works on a full disk. */
#ifndef UNSEEN_FILES_BUDGET_H
#define UNSEEN_FILES_BUDGET_H

#include "base/map.h"
#include "config/config.h"
#include "files/store.h"

/* All amounts are by store_cost. */
struct budget {
    const struct config *config;
    uint64_t limit;         /* file_budget, or what the disk has room for if that is less */
    uint64_t letters_limit; /* letters' files may go past the limit, as far as this */
    uint64_t used;
    uint64_t staying;            /* of that, what will not make way */
    struct store_list removable; /* the rest, from next on */
    size_t next;
    struct map places; /* of those in that list that have not been spared */
};

/* Removes the files that no held article names, and then what is over the budget.  Call it outside
 * a spool session, and call budget_close either way. */
MUST_CHECK bool budget_open(struct budget *budget, const struct config *config,
                            struct error *error);
void budget_close(struct budget *budget);

/* budget_open and then budget_close. */
MUST_CHECK bool budget_sweep(const struct config *config, struct error *error);

/* The same, but only if the disk has less room than fetched files are to leave. */
MUST_CHECK bool budget_sweep_if_cramped(const struct config *config, struct error *error);

/* How much could be added if every removable file were removed: for public files, and for letters'
 * files. */
uint64_t budget_room(const struct budget *budget);
uint64_t budget_room_for_letters(const struct budget *budget);

/* Keeps a held file from being removed while the budget is open. */
void budget_spare(struct budget *budget, const struct blob_id *id);

/* Makes room for a checked blob and stores it.  It too stays while the budget is open. */
MUST_CHECK bool budget_put(struct budget *budget, enum store_part part, const struct blob_id *id,
                           struct span octets, struct error *error);

#endif
