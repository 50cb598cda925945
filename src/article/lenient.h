/* Values read as leniently as the reference node reads them.  What it accepts circulates, so a
 * stricter leaf would have holes in its threads. */
#ifndef UNSEEN_ARTICLE_LENIENT_H
#define UNSEEN_ARTICLE_LENIENT_H

#include "base/span.h"

#include <jansson.h>

/* An integer, a real (cut), true, false, or a string for text_to_integer.  A NULL value succeeds
 * and leaves *number as it was. */
bool lenient_json_integer(const json_t *value, int64_t *number);

/* Whether value is 1, 1.0 or true, and so on for other numbers. */
bool lenient_json_equals(const json_t *value, int64_t number);

/* A UTC time ending in Z, with or without "-" and ":", to the hour or finer. */
bool lenient_time(struct span text, int64_t *time);

#endif
