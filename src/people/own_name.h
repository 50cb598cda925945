/* The user's own certified names (UN-RFC 0019): which they are, and which to send. */
#ifndef UNSEEN_PEOPLE_OWN_NAME_H
#define UNSEEN_PEOPLE_OWN_NAME_H

#include "config/config.h"
#include "people/names.h"

/* Adds the value of CERTIFICATE_HEADER for a draft, if it is to have one: a post or a chat line in
 * public does, unless an article of the last week in its group has the same (section 5.2). */
void own_name_add_header(struct buf *value, struct spool *spool, const struct config *config,
                         const struct key *user, const struct article *draft);

/* As names_find, but a name also stays its holder's for 30 days after it has lapsed, since nobody
 * else can get it then (section 6.3). */
MUST_CHECK bool own_name_find_holder(const struct names *names, const char *name,
                                     struct certificate *found);

enum { OWN_NAMES = 2 * NAMES_PER_KEY };

/* Fills found with the names that are the user's in that sense, and says how many. */
size_t own_name_list(const struct names *names, const struct key *user,
                     struct certificate found[OWN_NAMES]);

/* Stores the certificate in a private message, if it renews one that the same issuer gave its
 * holder. That is the only way in which the renewal of a sub-name comes. */
void own_name_take_renewal(struct spool *spool, const struct certificate *certificate);

#endif
