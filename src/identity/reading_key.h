/* The reading key, under which all private text is stored.  It can read but not sign, so it is what
 * unseen-serve is given.  It is derived from the author's key by a hash, and keys/reading.key keeps
 * a copy under the reader's password.  So either the passphrase or the password unlocks it. */
#ifndef UNSEEN_IDENTITY_READING_KEY_H
#define UNSEEN_IDENTITY_READING_KEY_H

#include "base/error.h"
#include "crypto/hash.h"
#include "crypto/key.h"
#include "crypto/secret.h"

/* What the file says in the clear. */
struct reading_state {
    bool started;      /* "private on" has been run; else nothing below is set */
    bool wants_mail;   /* and "private off" has not since */
    struct key owner;  /* the author's key */
    struct key public; /* for reading_key_seal */
};

struct reading_key;

MUST_CHECK bool reading_key_state(const char *state_dir, struct reading_state *state,
                                  struct error *error);

/* Whether "private on" has been run.  A file that cannot be read counts, so that nothing private is
 * let out. */
bool reading_key_exists(const char *state_dir);

/* Fails with EX_CONFIG, saying what to run, unless it is started. */
MUST_CHECK bool reading_key_require(const struct reading_state *state, struct error *error);

/* Release the result of these two with reading_key_free, which takes NULL. */
struct reading_key *reading_key_of(const struct key_pair *author);

/* NULL with EX_NOPERM for a wrong password.  It costs as much as identity_unlock. */
MUST_CHECK struct reading_key *reading_key_unlock(const char *state_dir, struct span password,
                                                  struct error *error);
void reading_key_free(struct reading_key *key);

/* Writes the file anew, with the key under this password; or, if that is absent, under the one that
 * identity/password.h has stored. */
MUST_CHECK bool reading_key_store(const char *state_dir, const struct key_pair *author,
                                  struct span password, bool wants_mail, struct error *error);
MUST_CHECK bool reading_key_want_mail(const char *state_dir, bool wants_mail, struct error *error);

/* Each adds text in a form that only reading_key_open undoes.  The first is some fifty times as
 * fast, both ways; the second needs no secret. */
void reading_key_encrypt(struct buf *out, struct span text, const struct reading_key *key);
void reading_key_seal(struct buf *out, struct span text, const struct reading_state *state);

/* For a JSON file: as reading_key_seal and reading_key_open, but in base64.  The first fails unless
 * "private on" has been run. */
MUST_CHECK bool reading_key_seal_text(struct buf *out, struct span text, const char *state_dir,
                                      struct error *error);
MUST_CHECK bool reading_key_open_text(struct buf *out, struct span stored,
                                      const struct reading_key *key);

MUST_CHECK bool reading_key_open(struct buf *out, struct span stored,
                                 const struct reading_key *key);

/* A keyed hash, for recognising equal texts.  Without the key, nobody can test a guess against
 * it. */
struct hash reading_key_digest(const struct reading_key *key, struct span text);

#endif
