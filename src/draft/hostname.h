/* Mail programs complete a bare name with the name of the machine: "Auntie" becomes "Auntie@box".
 */
#ifndef UNSEEN_DRAFT_HOSTNAME_H
#define UNSEEN_DRAFT_HOSTNAME_H

#include "base/span.h"

/* The recipient without such a completion, and without quotation marks around it.  An address that
 * could be on the Internet stays whole: bo@example.org need not be the user's contact Bo. */
struct span hostname_strip(struct span recipient);

#endif
