/* The name certificates and revocations that have been seen.  They outlive the articles that
 * brought them, and nothing here says whether one counts: see people/names.h. */
#ifndef UNSEEN_SPOOL_CERTIFICATES_H
#define UNSEEN_SPOOL_CERTIFICATES_H

#include "article/certificate.h"
#include "spool/spool.h"

/* How long a former holder may still renew a name, and so how long its certificate is kept. */
enum { CERTIFICATES_GRACE_DAYS = 30 };

/* sent is the date of the article in which its holder sent it, or 0 if it came another way. */
void certificates_add(struct spool *spool, const struct certificate *certificate, int64_t sent);

/* Whether the spool has any at all. */
bool certificates_any(struct spool *spool);

/* The visitors may use the session. */

/* Visits the certificates that one issuer has given for a name. */
void certificates_walk_name(struct spool *spool, struct span name, const struct key *issuer,
                            void (*visit)(void *context, const struct certificate *certificate),
                            void *context);

/* Visits the name in each certificate that is made out to a key. */
void certificates_walk_holder(struct spool *spool, const struct fingerprint *holder,
                              void (*visit)(void *context, struct span name, int64_t sent),
                              void *context);

/* One key may keep a list of each sort.  The spool stores these numbers. */
enum revocation_list { REVOKED_BY_REGISTRAR, REVOKED_SUB_NAMES, REVOKED_BY_COUNCIL };

/* Starts an issuer's list of revocations anew, unless a later one is held: then false. */
bool certificates_start_revoking(struct spool *spool, const struct key *issuer,
                                 enum revocation_list list, int64_t date);
void certificates_revoke(struct spool *spool, const struct key *issuer, enum revocation_list list,
                         struct span name, int64_t serial);
bool certificates_is_revoked_by(struct spool *spool, const struct key *issuer,
                                enum revocation_list list, const struct certificate *certificate);

#endif
