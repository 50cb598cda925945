#include "article/group_id.h"

#include "article/article.h"
#include "base/encoding.h"

#include <stdio.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyz0123456789"

/* UN-RFC 0040 section 9 */
static const struct key_bound {
    const char *name;
    size_t cap_kib;
} key_bound_groups[] = {
    {"ripe", 24},  {"inbox", 16}, {"feed", 8},    {"profile", 10}, {"avatar", 12}, {"state", 24},
    {"names", 64}, {"site", 64},  {"reports", 4}, {"labels", 4},   {"attest", 64},
};

void group_id_undot(char *text)
{
    char *dot = strrchr(text, '.');
    if (dot && !strchr(text, '@') && strlen(dot + 1) == FINGERPRINT_LENGTH &&
        span_only(span_of(dot + 1), BASE32_ALPHABET))
        *dot = '@';
}

struct span group_id_name(struct span id)
{
    struct span name = id;
    span_next_field(&id, '@', &name);
    return name;
}

struct span group_id_fingerprint(struct span id)
{
    return span_skip(id, group_id_name(id).len + 1);
}

bool group_id_valid(struct span id)
{
    struct span name = group_id_name(id), fingerprint = group_id_fingerprint(id);
    if (name.len > GROUP_NAME_MAX || fingerprint.len != FINGERPRINT_LENGTH ||
        !span_only(fingerprint, BASE32_ALPHABET))
        return false;
    for (struct span part; span_next_field(&name, '.', &part);)
        if (!part.len || !span_only(span_head(part, 1), ALPHANUMERIC) ||
            !span_only(part, ALPHANUMERIC "+_-"))
            return false;
    return true;
}

bool group_id_named(struct span id, const char *name)
{
    return span_is(group_id_name(id), name);
}

bool group_id_belongs_to(struct span id, const struct key *key)
{
    return span_is(group_id_fingerprint(id), key_fingerprint(key).text);
}

struct group_id group_id_make(const char *name, const struct key *key)
{
    struct group_id id;
    snprintf(id.text, sizeof id.text, "%.*s@%s", GROUP_NAME_MAX, name, key_fingerprint(key).text);
    return id;
}

static const struct key_bound *find_key_bound(struct span id)
{
    for (size_t i = 0; i < COUNT_OF(key_bound_groups); i++)
        if (group_id_named(id, key_bound_groups[i].name) && group_id_valid(id))
            return &key_bound_groups[i];
    return NULL;
}

bool group_id_key_bound(struct span id)
{
    return find_key_bound(id) != NULL;
}

const char *group_id_key_bound_name(size_t index)
{
    return index < COUNT_OF(key_bound_groups) ? key_bound_groups[index].name : NULL;
}

size_t group_id_manifest_cap(struct span id)
{
    const struct key_bound *group = find_key_bound(id);
    return group ? group->cap_kib * 1024 : ARTICLE_MAX;
}
