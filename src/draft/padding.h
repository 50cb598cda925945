/* A private file is padded, so that nodes cannot know it by its length (UN-RFC 0027 section 3.3).
 * The padding must not take it past what its group or the peer allows, and only the push knows
 * those limits for sure. */
#ifndef UNSEEN_DRAFT_PADDING_H
#define UNSEEN_DRAFT_PADDING_H

#include "draft/sending.h"

/* The length to which the files that article names may be padded.  rule is the field "attachments"
 * of the manifest of the group that they go to. */
uint64_t padding_limit(const struct sending *sending, const json_t *rule, struct span article);

/* For draft_kind.make of a private kind.  If a file is not padded to suit that limit, this encrypts
 * the files anew, and changes both sending->text and the stored draft. */
MUST_CHECK enum send_result padding_fit(struct sending *sending, const json_t *rule,
                                        struct error *error);

#endif
