/* Where articles come from.  Refusals and deferrals count for their origin alone: else one node
 * could censor an article by serving rubbish under its ID. */
#ifndef UNSEEN_SPOOL_ORIGIN_H
#define UNSEEN_SPOOL_ORIGIN_H

#include "base/span.h"
#include "spool/spool.h"

struct origin {
    uint64_t tag;   /* from its address */
    uint64_t scope; /* from what it is asked for and the policy; another scope starts afresh */
    char name[80];  /* for people */
};

struct origin origin_make(const char *name, struct span address, struct span scope);

/* A cursor's entry is believed only if the spool knows its token: a spool that was deleted or
 * restored does not. */
bool origin_knows_token(struct spool *spool, const struct origin *origin, uint64_t token);

/* Whether the spool has handled articles, from anywhere, since token was issued. */
bool origin_token_is_stale(struct spool *spool, const struct origin *origin, uint64_t token);

/* A new token.  The one in use stays known too, in case the cursor is not replaced after all. */
uint64_t origin_issue_token(struct spool *spool, const struct origin *origin, uint64_t in_use);

/* Makes the next pull believe no cursor, and so list everything again. */
void origin_forget_tokens(struct spool *spool);

#endif
