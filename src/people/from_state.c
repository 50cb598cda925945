#include "people/from_state.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/encoding.h"
#include "crypto/box.h"
#include "crypto/hash.h"
#include "people/vault_choices.h"

#include <sodium.h>

/* NULL unless it opens as an object of version 1. */
static json_t *unseal(struct span sealed, const struct key_pair *user)
{
    struct hash hash =
        hash_labelled("UNSEENET-STATE-1", span_make(user->secret, KEY_SEED_SIZE), SPAN(""));
    struct cipher_key key;
    memcpy(key.octets, hash.octets, sizeof key);
    uint8_t *box = mem_alloc(sealed.len, 1);
    size_t len;
    struct buf text = {0};
    json_t *state = NULL;
    if (encoding_from_base64(sealed, box, sealed.len, &len) &&
        box_decrypt(&text, span_make(box, len), span_of(group_id_make("state", &user->public).text),
                    &key))
        state =
            json_loadb(buf_text(&text), text.len, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    sodium_memzero(&hash, sizeof hash);
    sodium_memzero(&key, sizeof key);
    buf_free(&text);
    free(box);
    if (json_number_value(json_object_get(state, "v")) == 1)
        return state;
    json_decref(state);
    return NULL;
}

/* An entry is a time, or an object with one.  The times sort as text. */
static const char *time_of(const json_t *entry)
{
    const char *time =
        json_string_value(json_is_object(entry) ? json_object_get(entry, "at") : entry);
    return time ? time : "";
}

/* The entries of a part that are not marked as removed, nor undone later in the opposite part. */
static json_t *in_force(const json_t *state, const char *name, const char *opposite)
{
    json_t *part = json_object_get(state, name), *kept = json_object();
    for (void *at = json_object_iter(part); at; at = json_object_iter_next(part, at)) {
        json_t *entry = json_object_iter_value(at);
        const json_t *undone =
            opposite ? json_object_get(json_object_get(state, opposite), json_object_iter_key(at))
                     : NULL;
        if (!json_is_true(json_object_get(entry, "removed")) &&
            strcmp(time_of(entry), time_of(undone)) >= 0)
            json_object_set(kept, json_object_iter_key(at), entry);
    }
    return kept;
}

/* The same choices as a vault holds them. */
static json_t *as_vault(const json_t *state)
{
    json_t *groups = in_force(state, "subscribed", "unsubscribed"), *subscribed = json_array();
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at))
        json_array_append_new(subscribed, json_string(json_object_iter_key(at)));
    json_decref(groups);
    return mem_checked(json_pack("{so s{so} so so sO?}", "subscribed", subscribed, "following",
                                 "people", in_force(state, "following", "unfollowed"), "contacts",
                                 in_force(state, "contacts", NULL), "ignored",
                                 in_force(state, "ignored", NULL), "timeline",
                                 json_object_get(state, "timeline")));
}

bool from_state_store(const struct config *config, const struct log *log, struct span sealed,
                      const struct key_pair *user, struct error *error)
{
    json_t *state = unseal(sealed, user);
    if (!state) {
        log_notice(log, "your state@ is damaged or of a later version, so it brings no "
                        "subscriptions or contacts");
        return true;
    }
    json_t *vault = as_vault(state);
    struct vault_choices taken;
    bool stored = vault_choices_store(config, vault, &taken, error);
    if (stored)
        vault_choices_tell(log, &taken);
    json_decref(vault);
    json_decref(state);
    return stored;
}
