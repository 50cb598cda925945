/* A change of a manifest.  It says what is to differ, not what the result is, so it can be applied
 * to whichever manifest is current when it is sent.  It is a JSON object with any of:
 *
 *     "new": true               the group is to be made
 *     "set": {FIELD: VALUE}     null removes the field
 *     "add": {FIELD: [ENTRY]}   to a list, in place of an entry for the same key
 *     "drop": {FIELD: [ENTRY]}  from a list
 *     "within": {FIELD: CHANGE} sets, adds and drops within an object
 *     "first": {FIELD: VALUE}   the fields to start from, if the group turns out not to exist
 *     "only_if_held": true      if it does not exist, nothing is to be sent
 *
 * In the lists of people, a fingerprint may stand for a key until change_fill_keys. */
#ifndef UNSEEN_MANAGE_CHANGE_H
#define UNSEEN_MANAGE_CHANGE_H

#include "base/buf.h"
#include "base/error.h"
#include "crypto/key.h"

#include <jansson.h>

/* The object under "set", "add" or "drop", which is made if it is missing. */
json_t *change_part(json_t *change, const char *part);

bool change_is_new(const json_t *change);

/* Whether it applies to a group that exists, or to one that does not. */
bool change_suits(const json_t *change, bool exists);

/* Whether the field is a list of people. */
bool change_lists_people(const char *field);

/* Replaces each fingerprint that is to be written by its key.  Stops when find fails. */
typedef bool change_key_finder(void *context, struct span fingerprint, struct key *key,
                               struct error *error);
MUST_CHECK bool change_fill_keys(json_t *change, change_key_finder *find, void *context,
                                 struct error *error);

/* Whether the change would leave a manifest's fields as they are. */
bool change_is_in_effect(const json_t *change, const json_t *fields);

/* Makes body, a manifest's or empty for none, that of the next manifest.  The fields that stay keep
 * their octets.  now dates a ban, and renews a key-bound group. */
void change_apply(struct buf *body, const json_t *change, struct span group, int64_t now);

/* Whether a key-bound group that expires then should be renewed now (UN-RFC 0029 section 4). */
bool change_renewal_is_due(int64_t expires, int64_t now);

/* Adds the change as one line of JSON. */
void change_add_text(struct buf *out, const json_t *change);

#endif
