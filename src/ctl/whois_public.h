/* The part of "whois" that deals with what a key has published about itself. */
#ifndef UNSEEN_CTL_WHOIS_PUBLIC_H
#define UNSEEN_CTL_WHOIS_PUBLIC_H

#include "choices/choices.h"
#include "config/options.h"
#include "spool/spool.h"

/* Sets profile, avatar, feed and followed in the object.  The avatar's octets go into picture. */
void whois_public_describe(json_t *object, struct buf *picture, struct spool *spool,
                           const struct choices *choices, const struct fingerprint *who);

/* Call it after the session.  Writes the picture to path, unless that is NULL; if there is none, it
 * fails with EX_TEMPFAIL.  Only then, or if fetches, is the next pull to ask for the key's profile
 * and avatar: merely looking somebody up changes nothing that a node sees. */
MUST_CHECK bool whois_public_finish(const struct invocation *run, const json_t *object,
                                    struct span picture, const char *path, bool fetches,
                                    struct error *error);

#endif
