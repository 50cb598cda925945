/* What this leaf's user chooses about which articles to take. */
#ifndef UNSEEN_RULES_POLICY_H
#define UNSEEN_RULES_POLICY_H

#include "choices/choices.h"
#include "config/config.h"
#include "spool/groups.h"

/* Raise this with any change to a verdict: what the old rules refused is then fetched again. */
#ifndef RULES_VERSION
#define RULES_VERSION 2
#endif

struct policy {
    const char *keep; /* a wildmat, which belongs to the configuration */
    int64_t retention_days;
    int min_pow;
    int min_ripe;           /* a level, or CHAIN_UNRIPE */
    const char *archive;    /* a wildmat, or NULL */
    const char *old_groups; /* the same */
    const char *names_group, *root_list_group;

    struct choices choices; /* from policy_load_choices */
    bool has_user;          /* from policy_load_user */
    struct key user;
};

/* From the configuration alone. */
struct policy policy_of(const struct config *config);

/* Adds what the user has subscribed to and archived.  Then call policy_free either way. */
MUST_CHECK bool policy_load_choices(struct policy *policy, const char *state_dir,
                                    struct error *error);
void policy_free(struct policy *policy);

/* Adds the user's key, if there is one, for policy_spares. */
MUST_CHECK bool policy_load_user(struct policy *policy, const char *state_dir, struct error *error);

/* Whether expiry spares a whole group, or one article: the user wrote it or archived it. */
bool policy_archives(const struct policy *policy, struct span group);
bool policy_spares(const struct policy *policy, struct spool *spool, const struct article *article);

/* Whether it is spared because the user wrote it.  A row of history is enough to tell. */
bool policy_spares_own(const struct policy *policy, const struct key *author,
                       enum article_kind kind);

/* Adds text that differs whenever the verdicts may. */
void policy_describe(const struct policy *policy, struct buf *out);

/* Whether a group is kept by the settings and subscriptions. */
bool policy_keeps(const struct policy *policy, struct span group);

/* Whether its articles are stored: it is kept, the registrar of names has moved there, or it has
 * reports, labels or a hierarchy's list, which may hide posts in a group that is kept. */
bool policy_stores(const struct policy *policy, struct spool *spool, struct span group);

/* The earliest date that is within the group's retention, or with NULL within the leaf's.  That
 * span of time is called the window. */
int64_t policy_window(const struct policy *policy, const struct group *group, int64_t now);

/* Until when to remember an ID that is gone or refused now: as long as a listing may have it. */
int64_t policy_memory(const struct policy *policy, int64_t now);

/* The same for a valid article of that date.  However early it goes, it is remembered for as long
 * as if it had expired. */
int64_t policy_memory_of(const struct policy *policy, int64_t date, int64_t now);

/* So every leaf remembers what it has had of the articles that are dated from this time on. */
int64_t policy_horizon(const struct policy *policy, int64_t now);

#endif
