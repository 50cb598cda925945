/* What was refused, from whom and why. */
#ifndef UNSEEN_SPOOL_REFUSALS_H
#define UNSEEN_SPOOL_REFUSALS_H

#include "article/msgid.h"
#include "article/verdict.h"
#include "spool/origin.h"

struct refusal {
    struct msgid id;
    struct span origin; /* its name */
    enum reason reason;
    struct span detail;                              /* only for showing */
    bool by_newer_manifest, skipped, in_last_second; /* as in struct verdict */
    int64_t time;
};

/* Past LIMIT_REFUSALS from the origin it records none, until the first of those is forgotten.  That
 * costs only another fetch if the ID is listed again. */
void refusals_add(struct spool *spool, const struct origin *origin, const struct msgid *id,
                  struct verdict verdict, int64_t now, int64_t remember_until);

/* Whether id was refused from this origin, under its present scope.  One that was only skipped does
 * not count: spool/skips.h decides when that is fetched again. */
bool refusals_has(struct spool *spool, const struct origin *origin, const struct msgid *id);

/* Forgets every refusal of id for this reason, and says whether there was one. */
bool refusals_forget(struct spool *spool, const struct msgid *id, enum reason reason);

/* Visits the refusals of id, or with NULL all refusals.  Those of an article that has since been
 * taken are left out.  The spans last for that call. */
void refusals_walk(struct spool *spool, const struct msgid *id,
                   void (*visit)(void *context, const struct refusal *refusal), void *context);

#endif
