/* Looks for damage in the spool. */
#ifndef UNSEEN_SPOOL_AUDIT_H
#define UNSEEN_SPOOL_AUDIT_H

#include "spool/spool.h"

/* Checks every page, and that the tables agree.  What it finds is the session's failure. */
void audit_spool(struct spool *spool);

#endif
