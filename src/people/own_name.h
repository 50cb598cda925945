/* The user's own certified names (UN-RFC 0019): which to send, and which to renew. */
#ifndef UNSEEN_PEOPLE_OWN_NAME_H
#define UNSEEN_PEOPLE_OWN_NAME_H

#include "config/config.h"
#include "people/names.h"

/* Adds the value of CERTIFICATE_HEADER for a draft, if it is to have one: a post or a chat line in
 * public does, unless an article of the last week in its group has the same (section 5.2). */
void own_name_add_header(struct buf *value, struct spool *spool, const struct config *config,
                         const struct key *user, const struct article *draft);

/* Fills found with the user's registered names that end within 30 days, or that have ended and can
 * still be renewed (section 6.3), and says how many.  Domain names are renewed unasked. */
size_t own_name_find_ending(struct spool *spool, const struct config *config,
                            const struct key *user, struct certificate found[NAMES_PER_KEY]);

/* Stores the certificate in a private message, if it renews one that the same issuer gave its
 * holder. That is the only way in which the renewal of a sub-name comes. */
void own_name_take_renewal(struct spool *spool, const struct certificate *certificate);

#endif
