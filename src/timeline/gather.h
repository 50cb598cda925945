/* Keeps the numbered list behind local.timeline in step with the spool and with what the user
 * follows.  The spool records how far each group has been read, so only new rows cost anything. */
#ifndef UNSEEN_TIMELINE_GATHER_H
#define UNSEEN_TIMELINE_GATHER_H

#include "config/config.h"

/* Call it outside a session, after articles were stored or a follow has changed.  It writes nothing
 * unless something is due.  If it is cut short, the next call does the rest. */
MUST_CHECK bool gather_timeline(const struct config *config, struct error *error);

#endif
