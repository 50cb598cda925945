/* The files of the outbox, which share one format version. */
#ifndef UNSEEN_OUTBOX_RECORD_H
#define UNSEEN_OUTBOX_RECORD_H

#include "base/stored.h"

extern const struct stored_format record_format;

/* Sets *object, which is NULL unless the file was read.  Release it with json_decref. */
MUST_CHECK enum file_status record_read(const char *path, json_t **object, struct error *error);

/* Replaces the file durably, and releases object. */
MUST_CHECK bool record_write(const char *path, json_t *object, struct error *error);

/* Says that the file is damaged. */
enum file_status record_damaged(const char *path, struct error *error);

#endif
