/* The user's own key-bound groups (UN-RFC 0029), such as profile@ and ripe@.  Each expires unless
 * its manifest is issued again.  Their manifests are copied into the upkeep file, because the spool
 * refuses some of them and need not keep the others.  The inbox has its own place, in
 * private/mailbox.h. */
#ifndef UNSEEN_PEOPLE_KEY_GROUPS_H
#define UNSEEN_PEOPLE_KEY_GROUPS_H

#include "article/group_id.h"
#include "people/upkeep.h"
#include "spool/spool.h"

/* The newest manifest that is known of one. */
struct key_group {
    struct group_id id;
    int64_t serial, expires;
    /* Points into the upkeep file.  Absent for state@, which is not ours to restore. */
    struct span body;
    int64_t queued; /* when a renewal of this manifest was last queued; or 0 */
};

/* False if nothing is known of the user's group with that name. */
MUST_CHECK bool key_groups_find(const struct upkeep *upkeep, struct span name,
                                struct key_group *group);

/* Takes note of an article, if it is a newer manifest of one of the user's key-bound groups.  Its
 * signature must have been checked. */
void key_groups_note(struct upkeep *upkeep, struct span raw);

/* The same under the file's lock.  For any other article it touches nothing. */
MUST_CHECK bool key_groups_remember(const char *state_dir, const struct key *user, struct span raw,
                                    struct error *error);

/* Takes note of the newer manifests that the spool holds, and forgets the groups that were removed.
 */
void key_groups_read_spool(struct upkeep *upkeep, struct spool *spool);

void key_groups_set_queued(struct upkeep *upkeep, const struct key_group *group, int64_t now);

/* Whether a manifest with this expiry was issued so lately that renewing it gains nothing. */
bool key_groups_is_fresh(int64_t expires, int64_t now);

/* What a pull has yet to find out about a key that may have been in use elsewhere */

/* For a key that has just been made, or else imported. */
MUST_CHECK bool key_groups_start(const char *state_dir, const struct key *user, bool imported,
                                 struct error *error);

/* Whether it is time to ask the peers which groups the key has.  The second call records that they
 * were asked. */
bool key_groups_must_ask(const struct upkeep *upkeep, int64_t now);
void key_groups_set_asked(struct upkeep *upkeep, int64_t now);

/* Whether state@ is still to be fetched for an import.  Its sealed text is then kept until a pull
 * has the passphrase.  Setting an empty text ends both. */
bool key_groups_wants_state(const struct upkeep *upkeep);
struct span key_groups_state(const struct upkeep *upkeep);
void key_groups_set_state(struct upkeep *upkeep, struct span sealed);

/* Whether mail is fetched although "private on" has not been run: the key has an inbox from
 * elsewhere, and the user has not run "private off". */
bool key_groups_has_found_inbox(const struct upkeep *upkeep);

/* The same, read from the files.  *user is set if *found is. */
MUST_CHECK bool key_groups_load_found_inbox(const char *state_dir, struct key *user, bool *found,
                                            struct error *error);

void key_groups_set_inbox_found(struct upkeep *upkeep);
MUST_CHECK bool key_groups_decline_inbox(const char *state_dir, const struct key *user,
                                         struct error *error);

#endif
