/* What the guards (guard/guard.h) have stopped lately, and what the user has allowed them to let
 * through.  Both are in the file outbox/consents.  A thing is known by a hash of it, and the start
 * of that hash is the code that the user types. */
#ifndef UNSEEN_OUTBOX_CONSENTS_H
#define UNSEEN_OUTBOX_CONSENTS_H

#include "base/error.h"
#include "crypto/hash.h"

enum { CONSENT_CODE_LENGTH = 6, CONSENTS_STOPPED_KEPT = 50 };

struct consent {
    struct hash hash;
    char guard[16];
    char what[256];  /* one clean line: "the signature ...".  It is not stored if is_private */
    bool is_private; /* it was found in a private draft, and its hash is keyed */
    bool is_allowed;
    int64_t date; /* when it was last stopped, allowed or disallowed */
};

struct consents {
    struct consent *items; /* oldest first */
    size_t count;
};

struct consent_code {
    char text[CONSENT_CODE_LENGTH + 1];
};

/* The hash of a thing that may be known in public. */
struct hash consents_hash(const char *guard, struct span thing);

struct consent_code consents_code(const struct consent *consent);

/* A thing that a guard has found.  what is cleaned, and cut to fit. */
struct consent consents_make(const char *guard, struct hash hash, struct span what);

/* No file yet is an empty list.  Call consents_free either way. */
MUST_CHECK bool consents_load(const char *state_dir, struct consents *consents,
                              struct error *error);
void consents_free(struct consents *consents);

bool consents_allows(const struct consents *consents, const struct hash *hash);

/* Makes it the newest, in place of an earlier entry for the same thing. */
void consents_put(struct consents *consents, struct consent consent);

/* Notes what has been stopped, so that its code can be allowed.  Always returns false: with
 * EX_DATAERR and the refusal for the user, or with the reason why it could not be noted. */
bool consents_refuse(const char *state_dir, const struct consents *stopped, struct error *error);

/* Allows or disallows the thing with that code, and copies it to *changed.  An unknown code is
 * EX_DATAERR, and so is a private thing's unless with_private. */
MUST_CHECK bool consents_set(const char *state_dir, struct span code, bool allowed,
                             bool with_private, struct consent *changed, struct error *error);

#endif
