/* Edits, which replace the earlier versions of a post (UN-RFC 0042). */
#ifndef UNSEEN_RULES_EDITS_H
#define UNSEEN_RULES_EDITS_H

#include "rules/trial.h"
#include "spool/lineage.h"

/* Also sets trial->versions. */
MUST_CHECK struct verdict edits_check(struct trial *trial);

/* Refuses a post that was replaced before it came. */
MUST_CHECK struct verdict edits_check_replaced(struct trial *trial);

/* For every post that is stored, whether or not it is an edit. */
void edits_apply(struct trial *trial);

/* Removes a held post on behalf of the stored article on trial.  The versions that the post had
 * replaced stay replaced. */
void edits_withdraw(struct trial *trial, const struct entry *post, enum fate fate);

/* These take a few steps, however often the post was edited. */

/* The first version of a held post, which is itself if it is no edit.  Later edits keep it. */
struct msgid edits_first(struct spool *spool, const struct entry *current);

/* The earliest date known of any version of a held post. */
int64_t edits_first_date(struct spool *spool, const struct entry *current);

/* Adds the IDs that resolve to a held post, other than its own, newest first as far as is known. */
void edits_add_earlier(struct spool *spool, const struct entry *current, struct msgid_list *ids);

#endif
