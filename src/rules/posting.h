/* Who may post what in each type of group (UN-RFC 0004 section 5, 0009, 0028, 0047). */
#ifndef UNSEEN_RULES_POSTING_H
#define UNSEEN_RULES_POSTING_H

#include "rules/trial.h"

MUST_CHECK struct verdict posting_check_page(struct trial *trial);

/* Inboxes, bans and closed groups; and then, in any other group, the check of the article's row. */
MUST_CHECK struct verdict posting_check(struct trial *trial);

/* Those checks: for a post, a chat line or a share, and for an encrypted article. */
MUST_CHECK struct verdict posting_check_text(struct trial *trial);
MUST_CHECK struct verdict posting_check_encrypted(struct trial *trial);

/* Whether it is encrypted in one of the ways that an inbox takes. */
bool posting_is_sealed(const struct article *article);

#endif
