/* Group IDs: a name, "@" and the owner's fingerprint (UN-RFC 0004). */
#ifndef UNSEEN_ARTICLE_GROUP_ID_H
#define UNSEEN_ARTICLE_GROUP_ID_H

#include "crypto/key.h"

enum { GROUP_NAME_MAX = 128, GROUP_ID_MAX = GROUP_NAME_MAX + 1 + FINGERPRINT_LENGTH };

struct group_id {
    char text[GROUP_ID_MAX + 1];
};

bool group_id_valid(struct span id);

/* Newsreaders know a group as "name.fingerprint".  If text, a name or a pattern, ends like that and
 * has no "@", this puts the "@" back. */
void group_id_undot(char *text);

/* The parts before and after the first "@". */
struct span group_id_name(struct span id);
struct span group_id_fingerprint(struct span id);

bool group_id_named(struct span id, const char *name);
bool group_id_belongs_to(struct span id, const struct key *key);

/* The ID of key's group of that name, such as its "ripe". */
struct group_id group_id_make(const char *name, const struct key *key);

/* A key-bound group's ID follows from a key alone (UN-RFC 0029).  Nodes do not list its manifest as
 * state, so it is asked for by name. */
bool group_id_key_bound(struct span id);

/* The names of the key-bound groups, and NULL after the last. */
const char *group_id_key_bound_name(size_t index);

/* The most octets that the group's manifest may have. */
size_t group_id_manifest_cap(struct span id);

#endif
