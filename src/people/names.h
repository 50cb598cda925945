/* Which certified names count (UN-RFC 0019 sections 5.3 and 5.4, and 0054).  That is decided when a
 * name is asked for, since issuers come and go, and certificates expire and are revoked. */
#ifndef UNSEEN_PEOPLE_NAMES_H
#define UNSEEN_PEOPLE_NAMES_H

#include "article/article.h"
#include "spool/certificates.h"

/* Of one key's names, only those sent last are looked at. */
enum { NAMES_PER_KEY = 8 };

/* Set all three.  It lasts as long as the session. */
struct names {
    struct spool *spool;
    const char *registrar_group; /* the setting names_group */
    int64_t now;
};

/* Remembers what an article that has just been stored says of names: its author's certificate, or
 * in an issuer's group a certificate or a list of revocations.  Says whether it said anything. */
bool names_note_article(const struct names *names, const struct article *article);

/* The keys of the registrar, old and new, and NULL after the last. */
const struct key *names_registrar_key(const struct names *names, size_t index);

/* The certificate that counts for a name, given without a leading "@".  False if there is none, or
 * if the name is disputed. */
MUST_CHECK bool names_find(const struct names *names, struct span name, struct certificate *found);

/* Fills found with at most room of the key's names, and says how many.  The first is the one to
 * show.  That is the one that the key sent last, or else the best by its kind. */
size_t names_of(const struct names *names, const struct fingerprint *holder,
                struct certificate *found, size_t room);

#endif
