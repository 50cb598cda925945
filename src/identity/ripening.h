/* The chain of the author's key, kept beside it under its fingerprint.  No passphrase is needed,
 * and several processes may call at once. */
#ifndef UNSEEN_IDENTITY_RIPENING_H
#define UNSEEN_IDENTITY_RIPENING_H

#include "base/error.h"
#include "base/file.h"
#include "crypto/key.h"
#include "ripen/chain.h"

enum ripening_origin {
    RIPENING_PRIVATE,   /* kept if it is longer than ours */
    RIPENING_PUBLISHED, /* kept unless ours starts with it, for nodes take no other from then on */
};

/* Reads and verifies the chain, which is empty if there is none yet. */
bool ripening_load(const char *state_dir, const struct key *key, struct chain *chain,
                   struct error *error) MUST_CHECK;

/* The level that the stored chain claims.  It is quick, since it verifies nothing. */
bool ripening_level(const char *state_dir, const struct key *key, int *level,
                    struct error *error) MUST_CHECK;

/* Offers *chain to be stored, and leaves in it whichever is stored afterwards.  A chain that is not
 * this key's work fails with EX_DATAERR. */
bool ripening_offer(const char *state_dir, const struct key *key, struct chain *chain,
                    enum ripening_origin origin, struct error *error) MUST_CHECK;

/* Adopts a published chain.  *ours comes from ripening_load, and is brought up to date.  It
 * verifies nothing if ours starts with it already.  After a failure *ours is as it was. */
bool ripening_adopt(const char *state_dir, const struct key *key, struct chain *ours,
                    const struct chain *published, struct error *error) MUST_CHECK;

/* Where the unfinished segment is kept. */
struct path ripening_work_path(const char *state_dir, const struct key *key);

#endif
