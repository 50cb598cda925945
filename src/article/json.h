/* The canonical JSON of manifests and key updates (UN-RFC 0004 section 3). */
#ifndef UNSEEN_ARTICLE_JSON_H
#define UNSEEN_ARTICLE_JSON_H

#include "base/span.h"
#include "crypto/key.h"

#include <jansson.h>

/* The object in an article's body, or NULL unless it is written canonically.  Integers beyond 64
 * bits saturate; NaN and the infinities read as null.  Release it with json_decref. */
json_t *json_load_canonical(struct span body);

/* At most the memory that body takes when it is loaded, which may be a hundred times its size. */
size_t json_weight(struct span body);

/* A string's octets, or absent for any other value and for NULL. */
struct span json_span(const json_t *value);

/* The same for a member of an object. */
struct span json_member_span(const json_t *object, const char *name);

/* Whether value is a string of at most max characters. */
bool json_is_text(const json_t *value, size_t max);

/* Whether the object lacks that member, or has such a string there. */
bool json_is_optional_text(const json_t *object, const char *name, size_t max);

/* Whether key signed the rest of the object, in the named member.  That member is removed. */
bool json_take_signature(json_t *object, const char *name, const char *purpose,
                         const struct key *key);

/* Whether value is an integer from min to max. */
bool json_is_within(const json_t *value, int64_t min, int64_t max);

/* A string of text, cleaned as by text_add_line. */
json_t *json_clean_string(struct span text);

#endif
