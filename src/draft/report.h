/* The user's own spam reports.  Each names one post or one key, so that it can be withdrawn alone.
 */
#ifndef UNSEEN_DRAFT_REPORT_H
#define UNSEEN_DRAFT_REPORT_H

#include "article/article.h"

/* Each adds a draft for kind_report.  reason is a number of article/report.h. */
void report_add_post_draft(struct buf *draft, const struct key *user, const struct article *post,
                           unsigned reason);
void report_add_key_draft(struct buf *draft, const struct key *user, const struct key *reported,
                          unsigned reason);

#endif
