/* Puts finished drafts into the outbox.  It decodes nothing, so unseen-push links no GMime. */
#ifndef UNSEEN_DRAFT_STORE_H
#define UNSEEN_DRAFT_STORE_H

#include "draft/kinds.h"
#include "outbox/outbox.h"

/* Stores text durably as a draft of this kind, sealed if the kind seals.  key may be NULL.  It is
 * for what the push queues by itself, such as the letter after an invitation.  That may go past the
 * outbox's limit, or a full outbox could never drain. */
MUST_CHECK bool store_draft(const struct config *config, const struct draft_kind *kind,
                            const struct reading_key *key, struct span text, uint32_t *number,
                            struct error *error);

/* The same for a draft of the user's, within the limit, and with the set of portals that the user
 * has allowed for it alone.  It takes the place and the number of replaced, unless that is NULL;
 * the caller then holds the run lock "push". */
MUST_CHECK bool store_guarded(const struct config *config, const struct draft_kind *kind,
                              const struct reading_key *key, struct span text, struct span portals,
                              struct outbox_item *replaced, uint32_t *number, struct error *error);

/* Stores one or more texts of the user's, all or none.  *number is the first one's. */
MUST_CHECK bool store_all(const struct config *config, const struct draft_kind *kind,
                          const struct reading_key *key, const struct span *texts, size_t count,
                          uint32_t *number, struct error *error);

/* STORE_JUST_REFUSED is within the last week. */
enum store_presence { STORE_ABSENT, STORE_REFUSED, STORE_JUST_REFUSED, STORE_WAITING };

/* Looks for drafts of that kind with that value in a header.  If there are several, *presence is
 * the highest value that applies to any. */
MUST_CHECK bool store_look_for(const char *state_dir, const struct draft_kind *kind,
                               const char *header, const char *value, enum store_presence *presence,
                               struct error *error);

#endif
