/* The pull from one peer (UN-RFC 0017), in that peer's thread. */
#ifndef UNSEEN_PULL_VISIT_H
#define UNSEEN_PULL_VISIT_H

#include "peer/peer.h"
#include "pull/pull.h"
#include "pull/share.h"

/* All but the first are aside from the public pull: see spool/aside.h.  Only the first shows the
 * node key. */
enum visit_purpose {
    VISIT_PUBLIC,
    VISIT_ARTICLE,    /* pull/article.h */
    VISIT_LAST_POSTS, /* pull/last_posts.h */
    VISIT_GROUPS,     /* pull/names_council.h */
    VISIT_FOLLOWS,    /* pull/follows.h */
    VISIT_GREETING,   /* only to learn what the peer offers */
    VISIT_PAST,       /* pull/past.h.  This and the next two have cursors, in "cursor-private" */
    VISIT_SUBSCRIBED, /* pull/subscribed.h */
    VISIT_OWN_GROUPS, /* the same */
};

struct visit {
    struct pull *pull;
    struct config_peer node;
    struct address_text address;
    char cursor_name[sizeof(struct cursor_entry){0}.address];
    struct source *source;
    struct share *share; /* with the other visits of its round */
    enum visit_purpose purpose;
    struct peer peer; /* the latest connection */

    bool opened;            /* it has answered the opening commands */
    struct carries carries; /* what it then said */
    bool clocks_agree;
    int64_t clock_lead;        /* seconds that its clock is ahead, if they agree */
    int64_t horizon;           /* for aside_known_publicly */
    bool limited;              /* by --max-articles */
    enum peer_failure failure; /* PEER_INTERRUPTED too when it is our spool that failed */
    struct error error;

    int64_t listing_took; /* by peer_waited */
    uint64_t listed, known, fetched, gone;
    uint64_t refetched; /* articles that had come before, and were not kept then */
    uint64_t junk;      /* lines of the listing that are no Message-ID */
    uint64_t unhandled; /* IDs that the peer would not or could not send */
};

/* Not for several threads at once. */
struct visit *visit_new(struct pull *pull, const struct config_peer *node, struct share *share,
                        enum visit_purpose purpose);
void visit_free(struct visit *visit);

/* Pulls from the peer.  A failure is kept in the visit, and for a configured peer it is also
 * reported at once. */
void visit_run(struct visit *visit);

/* Makes and runs a visit aside from the public pull.  It fetches those of the IDs that the spool
 * has not had, and the manifests that they lack, with no listing and no cursor.  A failure is kept
 * in the visit, and not reported.  Do not call it while other visits run. */
struct visit *visit_fetch(struct pull *pull, const struct config_peer *node,
                          enum visit_purpose purpose, const struct msgid_list *ids);

/* The same, but the function `list` chooses the IDs once the peer is connected.  That must add them
 * to wanted and call backlog_close, or else fail the visit. */
struct backlog;
typedef bool visit_lister(struct visit *visit, const void *context, struct backlog *wanted);
struct visit *visit_fetch_listed(struct pull *pull, const struct config_peer *node,
                                 enum visit_purpose purpose, visit_lister *list,
                                 const void *context);

/* Adds the IDs to wanted, or fails the visit. */
MUST_CHECK bool visit_want(struct visit *visit, const struct msgid_list *ids,
                           struct backlog *wanted);

/* Whether the peer answered, and with the right key. */
bool visit_is_usable(const struct visit *visit);

/* A visit of the private half that lists articles, and has a cursor. */
struct side_visit {
    enum visit_purpose purpose;
    const char *groups;
    uint64_t occasion; /* the cursor starts afresh when this number changes */
};

/* How some such visits went.  Start from zeros. */
struct side_visits {
    size_t tried, complete, limited;
};

/* Visits first's peer again, if it is usable, and adds the counts to first's.  A failure is
 * reported.  Do not call it while other visits run. */
void visit_again(struct visit *first, struct side_visit side, struct side_visits *visits);

/* Fails if some were tried, and all failed. */
MUST_CHECK bool visit_require_any(const struct side_visits *visits, const char *what,
                                  struct error *error);

/* Replaces the connection with a new one. */
MUST_CHECK bool visit_redial(struct visit *visit);

/* End the visit: the first because the connection has failed, the second for a cause on this
 * machine.  The earliest failure is kept, but one on this machine replaces it.  Both return
 * false. */
bool visit_fail(struct visit *visit);
bool visit_fail_here(struct visit *visit, const struct error *error);

/* The same where the connection is sound, but articles are left unhandled. */
bool visit_leave_off(struct visit *visit, const char *format, ...) PRINTF_LIKE(2);

/* How what it brings is to be judged, as things stand. */
struct commit_mode visit_commit_mode(const struct visit *visit);

/* "complete", "limited", or the name of the failure. */
const char *visit_result(const struct visit *visit);

#endif
