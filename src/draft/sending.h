/* What unseen-push gives to the calls of a draft_kind while it sends a draft.  The network is
 * behind a function pointer, so that the programs that only queue drafts need not link it. */
#ifndef UNSEEN_DRAFT_SENDING_H
#define UNSEEN_DRAFT_SENDING_H

#include "article/manifest.h"
#include "config/config.h"
#include "draft/result.h"
#include "files/own.h"
#include "outbox/queued.h"

struct sending {
    const struct config *config;
    const struct log *log;
    const struct key_pair *author;
    const char *name;          /* for From */
    struct span ripening;      /* for make: Key-Ripening; empty while the peer holds no chain */
    int64_t now;               /* the peer's time, for review and make */
    struct queued *queued;     /* as stored */
    struct buf text;           /* the draft, unsealed and up to date.  It is never stored */
    struct own_hold *hold;     /* for files that are stored while it is sent */
    int min_pow;               /* the group's as we hold it; make may know better */
    bool takes_sealedbox2;     /* whether the peer does; set for make */
    int max_blob;              /* the largest file that the peer takes, or 0; set for make */
    uint32_t unreadable_draft; /* the number of an earlier one that could not be loaded, or 0 */

    /* Fetches the peer's manifest of a group into raw.  *manifest is NULL unless the peer has one
     * that the group's owner has signed; free it.  After a failure return SEND_STOP. */
    bool (*fetch_manifest)(void *peer, const char *group, struct buf *raw,
                           struct manifest **manifest, struct error *error);

    /* Takes into the spool the key updates and grants of a closed group that the peer has.  *newest
     * is the last epoch that it lists, or 0.  After a failure return SEND_STOP. */
    bool (*fetch_keys)(const struct sending *sending, struct span group, uint64_t *newest,
                       struct error *error);

    /* Fetches a file of the user's mail, on a connection that carries nothing else. */
    enum send_result (*fetch_file)(void *peer, const struct blob *blob, struct buf *octets,
                                   struct error *error);
    void *peer;
};

/* Signs text as the author into the empty buf raw, with From unless it is a control or encrypted,
 * and with any Name-Certificate that is due.  The same text within the same ten minutes would be
 * the same article, which nodes drop as a duplicate.  In that case it takes a later Date. */
MUST_CHECK enum send_result sending_sign(const struct sending *sending, struct span text,
                                         struct buf *raw, struct error *error);

#endif
