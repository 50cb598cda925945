/* The state folder's JSON files.  Each is an object that gives the version of its format, and
 * unseen-formats(5) lists them all. */
#ifndef UNSEEN_BASE_STORED_H
#define UNSEEN_BASE_STORED_H

#include "base/file.h"

#include <jansson.h>

struct stored_format {
    const char *member; /* that holds the version */
    int version;
    size_t limit;       /* of the file's size */
    const char *remedy; /* what to do about a damaged one: "restore it from a backup" */
};

/* STORED_FAILED says nothing of the contents: we could not read them, or a newer release wrote
 * them. */
enum stored_status { STORED_READ, STORED_MISSING, STORED_DAMAGED, STORED_FAILED };

/* *object is NULL unless the result is STORED_READ, and any other result fills error with
 * EX_IOERR.  Release the object with json_decref. */
MUST_CHECK enum stored_status stored_read(const char *path, const struct stored_format *format,
                                          json_t **object, struct error *error);

/* The same for contents that the caller has read. */
MUST_CHECK enum stored_status stored_parse(struct span text, const char *path,
                                           const struct stored_format *format, json_t **object,
                                           struct error *error);

/* For a caller that finds the members wrong.  Returns false. */
bool stored_damaged(const char *path, const struct stored_format *format, struct error *error);

/* For a caller to whom a damaged file is one more failure. */
enum file_status stored_as_file_status(enum stored_status status);

/* Adds the object as a file holds it. */
void stored_add_json(struct buf *out, const json_t *object);

/* Gives the object its version, and replaces the file durably. */
MUST_CHECK bool stored_write(const char *path, const struct stored_format *format, json_t *object,
                             struct error *error);

#endif
