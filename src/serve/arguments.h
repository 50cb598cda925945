/* The arguments of commands (RFC 3977 section 9.2).  Each call is false for what is malformed. */
#ifndef UNSEEN_SERVE_ARGUMENTS_H
#define UNSEEN_SERVE_ARGUMENTS_H

#include "catalog/catalog.h"

/* "n", "n-" or "n-m".  A number too high for any article becomes UINT32_MAX, which none has. */
MUST_CHECK bool arguments_range(struct span text, struct range *range);

/* Any Message-ID, not only those of Unseenet. */
bool arguments_is_message_id(struct span text);

/* A header's name, or with ":" before it an item of metadata. */
bool arguments_is_header(struct span text);

/* "[yy]yymmdd", "hhmmss", and "GMT" or, for the local zone, nothing. */
MUST_CHECK bool arguments_time(struct span date, struct span time, struct span zone, int64_t now,
                               int64_t *moment);

#endif
