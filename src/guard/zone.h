/* What may follow a time of day: "PM", "Uhr", "CET", "GMT +05:45 (Nepal Time)". */
#ifndef UNSEEN_GUARD_ZONE_H
#define UNSEEN_GUARD_ZONE_H

#include "base/span.h"

enum zone_said { ZONE_UNSAID, ZONE_UTC, ZONE_LOCAL };

/* How many octets at the start of text belong to a time that stands before it. */
size_t zone_length(struct span text, enum zone_said *said);

#endif
