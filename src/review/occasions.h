/* Articles that are cause for a notice: the user's submission once it is approved, a manifest that
 * bans the user, and the removal of a group. */
#ifndef UNSEEN_REVIEW_OCCASIONS_H
#define UNSEEN_REVIEW_OCCASIONS_H

#include "render/view.h"

/* In a writing session: leaves the notice if the held article is such a one, and withdraws one
 * whose cause it ends.  Telling of it twice is harmless.  Says about how many octets it added. */
size_t occasions_tell(struct spool *spool, const struct viewer *viewer,
                      const struct article *article);

#endif
