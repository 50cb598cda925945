/* What the private kinds of draft share.  Their text is stored only under the reading key; beside
 * it the outbox has its group, and a keyed hash by which a repeated one is known. */
#ifndef UNSEEN_DRAFT_SEALING_H
#define UNSEEN_DRAFT_SEALING_H

#include "draft/kinds.h"

/* For draft_kind.seal and unseal.  If key is NULL, a repeated text is not recognised. */
MUST_CHECK bool sealing_seal(const struct config *config, const struct reading_key *key,
                             struct span text, struct queued *queued, struct error *error);
MUST_CHECK enum send_result sealing_unseal(struct sending *sending, struct error *error);

/* Adds the real text of a sealed draft.  For a letter, it also sets queued->recipient. */
MUST_CHECK bool sealing_open(struct buf *text, struct queued *queued,
                             const struct reading_key *key);

/* Tells the user in local.mail that a sealed draft was refused: why, and all its text. */
MUST_CHECK bool sealing_tell_refusal(const char *state_dir, const struct key_pair *author,
                                     uint32_t number, struct queued *queued, struct error *error);

/* Whether the composition may be private: "private on" has been run (else EX_DATAERR), and a
 * newsreader has logged in (else EX_NOPERM). */
MUST_CHECK bool sealing_check_allowed(const struct composition *c, struct error *error);

/* Whether the composition's draft still fits in an article once it is encrypted. */
MUST_CHECK bool sealing_check_size(struct composition *c, struct error *error);

/* Whether an opened article says the same as a draft, and is a post and no chat line or edit. */
bool sealing_is_twin(const struct article *opened, const struct article *draft);

#endif
