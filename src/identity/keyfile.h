/* What the files in the folder "keys" share: each is a JSON object with a version, the public key
 * that it is about, and one more member.  For this folder of the source only. */
#ifndef UNSEEN_IDENTITY_KEYFILE_H
#define UNSEEN_IDENTITY_KEYFILE_H

#include "base/file.h"
#include "crypto/key.h"

#include <jansson.h>

struct path keyfile_path(const char *state_dir, const char *name, const char *extension);

bool keyfile_make_folder(const char *state_dir, struct error *error) MUST_CHECK;

/* With FILE_READ, *object is the caller's to release.  All else fills error. */
enum file_status keyfile_read(const char *path, json_t **object, struct key *key,
                              struct error *error) MUST_CHECK;

/* Takes over value.  install is file_create or file_replace. */
bool keyfile_write(const char *path, const struct key *key, const char *member, json_t *value,
                   bool (*install)(const char *, struct span, struct error *),
                   struct error *error) MUST_CHECK;

/* Fills error and returns false. */
bool keyfile_damaged(const char *path, struct error *error);

#endif
