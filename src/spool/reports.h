/* The entries of the spam reports and labels that are held, by the post or key that they name.
 * Every issuer's are stored, and nothing here says whose count: see render/filters.h. */
#ifndef UNSEEN_SPOOL_REPORTS_H
#define UNSEEN_SPOOL_REPORTS_H

#include "article/report.h"
#include "spool/articles.h"

/* One channel's entries.  They are read from the spool in parts, each when it is first needed, and
 * are not read again.  So this may outlast a session, but make a new one for each request. */
struct reports;

struct reports *reports_new(const struct group *channel);
void reports_free(struct reports *reports);

/* The channel's newest entry for a post, and its longest-lasting one for a key, which may have run
 * out.  NULL if there is none.  It lasts until reports_free. */
const struct report_entry *reports_of_post(struct spool *spool, struct reports *reports,
                                           const struct msgid *post);
const struct report_entry *reports_of_key(struct spool *spool, struct reports *reports,
                                          const struct key *key);

/* For this folder.  Each does nothing for an article that is no report and no post of labels. */
void reports_add(struct spool *spool, const struct entry *entry, const struct article *article);
void reports_drop(struct spool *spool, const struct group *group, const struct entry *entry);

#endif
