/* Who may post what in each type of group (UN-RFC 0004 section 5, 0009, 0028, 0047). */
#ifndef UNSEEN_RULES_POSTING_H
#define UNSEEN_RULES_POSTING_H

#include "rules/trial.h"

struct verdict posting_check_page(struct trial *trial);
struct verdict posting_check(struct trial *trial);

/* Whether a verdict of posting_check is that the post needs a moderator's approval. */
bool posting_lacks_approval(struct verdict verdict);

/* Whether it is encrypted in one of the ways that an inbox takes. */
bool posting_is_sealed(const struct article *article);

#endif
