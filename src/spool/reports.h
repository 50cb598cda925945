/* The entries of the spam reports and labels that are held, by the post or key that they name.
 * Every issuer's are stored, and nothing here says whose count: see render/filters.h. */
#ifndef UNSEEN_SPOOL_REPORTS_H
#define UNSEEN_SPOOL_REPORTS_H

#include "article/report.h"
#include "spool/articles.h"

/* One channel's entries.  They are read from the spool in parts, each when it is first needed, and
 * kept.  This may outlast a session. */
struct reports;

struct reports *reports_new(void);
void reports_free(struct reports *reports);

/* Sets the channel, and forgets what has been read if it has gained or lost an article since.  Call
 * it first, and again for each request. */
void reports_follow(struct reports *reports, const struct group *channel);

/* The channel's newest entry for a post, and its longest-lasting one for a key, which may have run
 * out.  NULL if there is none.  It lasts until the next call here. */
const struct report_entry *reports_of_post(struct spool *spool, struct reports *reports,
                                           const struct msgid *post);
const struct report_entry *reports_of_key(struct spool *spool, struct reports *reports,
                                          const struct key *key);

/* Adds those of the group's articles that report a key until after now.  Expiry leaves them. */
void reports_add_lasting(struct spool *spool, const struct group *group, int64_t now,
                         struct msgid_list *ids);

/* For this folder.  Each does nothing for an article that is no report and no post of labels. */
void reports_add(struct spool *spool, const struct entry *entry, const struct article *article);
void reports_drop(struct spool *spool, const struct group *group, const struct entry *entry);

#endif
