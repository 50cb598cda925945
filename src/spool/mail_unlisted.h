/* The opened private messages that have no number in any list, such as reactions and profiles. */
#ifndef UNSEEN_SPOOL_MAIL_UNLISTED_H
#define UNSEEN_SPOOL_MAIL_UNLISTED_H

#include "spool/mail.h"

/* Adds their IDs.  It reads the record of every message. */
void mail_unlisted(struct spool *spool, struct msgid_list *ids);

#endif
