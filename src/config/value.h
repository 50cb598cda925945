/* Values as people type them, in the file or on the command line.  Failures have the status
 * EX_CONFIG, and the caller adds where the value stood. */
#ifndef UNSEEN_CONFIG_VALUE_H
#define UNSEEN_CONFIG_VALUE_H

#include "config/config.h"

/* The user's home folder, or NULL. */
const char *value_home(void);

/* A path with "~/" expanded, and relative to the folder of the file beside.  Free it. */
char *value_path(struct span text, const char *beside);

bool value_key(struct span text, struct key *key, struct error *error);

/* Adds to wildmat the patterns in text, which commas or spaces separate.  Warns of each that no
 * Group ID can match, saying that it stands at where. */
bool value_add_patterns(struct buf *wildmat, struct span text, const char *where,
                        const struct log *log, struct error *error);

/* Warns if a finished wildmat only excludes. */
void value_check_wildmat(const char *wildmat, const char *where, const struct log *log);

/* Refuses an onion service without a proxy. */
bool value_check_route(const struct config_peer *peer, struct error *error);

/* How many octets must be added, dropped or changed to turn typed into name, in any case. */
size_t value_distance(struct span typed, const char *name);

#endif
