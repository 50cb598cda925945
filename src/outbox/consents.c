#include "outbox/consents.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "outbox/outbox.h"
#include "outbox/record.h"

#include <stdio.h>
#include <unistd.h>

enum { ALLOWED_KEPT = 1000 };

struct hash consents_hash(const char *guard, struct span thing)
{
    return hash_labelled(guard, thing, SPAN(""));
}

struct consent_code consents_code(const struct consent *consent)
{
    char whole[BASE32_LENGTH(HASH_SIZE) + 1];
    struct consent_code code = {""};
    encoding_to_base32(consent->hash.octets, HASH_SIZE, whole);
    memcpy(code.text, whole, CONSENT_CODE_LENGTH);
    return code;
}

struct consent consents_make(const char *guard, struct hash hash, struct span what)
{
    struct consent consent = {hash, .date = clock_now()};
    struct buf clean = {0};
    text_add_line(&clean, what);
    struct span fits = span_head(buf_span(&clean), sizeof consent.what - sizeof "...");
    while (!text_is_utf8(fits))
        fits.len--;
    snprintf(consent.what, sizeof consent.what, "%.*s%s", SPAN_ARG(fits),
             fits.len < clean.len ? "..." : "");
    snprintf(consent.guard, sizeof consent.guard, "%s", guard);
    buf_free(&clean);
    return consent;
}

static struct path path_of(const char *state_dir)
{
    return path_make("%s/outbox/consents", state_dir);
}

static void append(struct consents *consents, struct consent consent)
{
    consents->items = mem_grow(consents->items, consents->count, sizeof consent);
    consents->items[consents->count++] = consent;
}

static bool read_entry(json_t *entry, struct consents *consents)
{
    const char *hex, *guard, *what;
    int is_private, is_allowed;
    json_int_t date;
    struct hash hash;
    if (json_unpack(entry, "{ss ss ss sb sb sI}", "hash", &hex, "guard", &guard, "what", &what,
                    "private", &is_private, "allowed", &is_allowed, "date", &date) != 0 ||
        !encoding_from_hex(span_of(hex), hash.octets, HASH_SIZE))
        return false;
    struct consent consent = consents_make(guard, hash, span_of(what));
    snprintf(consent.what, sizeof consent.what, "%s", what);
    consent.is_private = is_private;
    consent.is_allowed = is_allowed;
    consent.date = date;
    append(consents, consent);
    return true;
}

bool consents_load(const char *state_dir, struct consents *consents, struct error *error)
{
    *consents = (struct consents){0};
    struct path path = path_of(state_dir);
    json_t *object;
    enum file_status status = record_read(path.text, &object, error);
    const json_t *entries = json_object_get(object, "things");
    for (size_t i = 0; status == FILE_READ && i < json_array_size(entries); i++)
        if (!read_entry(json_array_get(entries, i), consents))
            status = record_damaged(path.text, error);
    json_decref(object);
    return status == FILE_READ || status == FILE_MISSING;
}

void consents_free(struct consents *consents)
{
    free(consents->items);
    *consents = (struct consents){0};
}

bool consents_allows(const struct consents *consents, const struct hash *hash)
{
    for (size_t i = 0; i < consents->count; i++)
        if (consents->items[i].is_allowed && !memcmp(&consents->items[i].hash, hash, sizeof *hash))
            return true;
    return false;
}

static json_t *entry_of(const struct consent *consent)
{
    struct buf hex = {0};
    encoding_add_hex(&hex, consent->hash.octets, HASH_SIZE);
    json_t *entry =
        json_pack("{ss ss ss sb sb sI}", "hash", buf_text(&hex), "guard", consent->guard, "what",
                  consent->is_private ? "" : consent->what, "private", consent->is_private,
                  "allowed", consent->is_allowed, "date", (json_int_t)consent->date);
    buf_free(&hex);
    return mem_checked(entry);
}

/* Only the newest are kept.  A thing that is forgotten is merely asked about again. */
static bool save(const char *state_dir, const struct consents *consents, struct error *error)
{
    json_t *entries = mem_checked(json_array());
    size_t stopped = 0, allowed = 0;
    for (size_t i = consents->count; i--;)
        if (consents->items[i].is_allowed ? allowed++ < ALLOWED_KEPT
                                          : stopped++ < CONSENTS_STOPPED_KEPT)
            json_array_insert_new(entries, 0, entry_of(&consents->items[i]));
    struct path path = path_of(state_dir);
    return record_write(path.text, json_pack("{so}", "things", entries), error);
}

void consents_put(struct consents *consents, struct consent consent)
{
    size_t kept = 0;
    for (size_t i = 0; i < consents->count; i++)
        if (memcmp(&consents->items[i].hash, &consent.hash, sizeof consent.hash) != 0)
            consents->items[kept++] = consents->items[i];
    consents->count = kept;
    append(consents, consent);
}

static bool note(const char *state_dir, const struct consents *stopped, struct error *error)
{
    struct consents all = {0};
    int lock = outbox_lock(state_dir, error);
    bool noted = lock >= 0 && consents_load(state_dir, &all, error);
    for (size_t i = 0; noted && i < stopped->count; i++)
        if (!consents_allows(&all, &stopped->items[i].hash))
            consents_put(&all, stopped->items[i]);
    noted = noted && save(state_dir, &all, error);
    consents_free(&all);
    if (lock >= 0)
        close(lock);
    return noted;
}

/* Readers show one line and cut it at the screen's edge, so the code is within 80 columns. */
bool consents_refuse(const char *state_dir, const struct consents *stopped, struct error *error)
{
    enum { ROOM = 440 }; /* of an NNTP reply's 512 octets */
    if (!note(state_dir, stopped, error))
        return false;
    struct buf text = {0};
    size_t told = 0;
    for (struct error one; told < stopped->count; told++) {
        const struct consent *thing = &stopped->items[told];
        error_set(&one, EX_DATAERR, "%s by %s guard; %s allow %s permits %s",
                  told ? ". Also" : "stopped", thing->guard, commands_ctl(),
                  consents_code(thing).text, thing->what);
        if (text.len + strlen(one.text) > ROOM)
            break;
        buf_add_text(&text, one.text);
    }
    if (told < stopped->count)
        error_set(error, EX_DATAERR, "%s. There is more: see %s allow", buf_text(&text),
                  commands_ctl());
    else
        error_set(error, EX_DATAERR, "%s", buf_text(&text));
    buf_free(&text);
    return false;
}

static const struct consent *find(const struct consents *all, struct span code, bool with_private)
{
    for (size_t i = all->count; i--;)
        if (span_is_nocase(code, consents_code(&all->items[i]).text) &&
            (with_private || !all->items[i].is_private))
            return &all->items[i];
    return NULL;
}

bool consents_set(const char *state_dir, struct span code, bool allowed, bool with_private,
                  struct consent *changed, struct error *error)
{
    struct consents all = {0};
    int lock = outbox_lock(state_dir, error);
    bool set = lock >= 0 && consents_load(state_dir, &all, error);
    const struct consent *found = set ? find(&all, code, with_private) : NULL;
    if (found) {
        *changed = *found;
        changed->is_allowed = allowed;
        changed->date = clock_now();
        consents_put(&all, *changed);
        set = save(state_dir, &all, error);
    } else if (set) {
        set = error_set(error, EX_DATAERR,
                        "nothing with the code \"%.*s\" was stopped lately or is allowed; "
                        "%s allow lists the codes",
                        SPAN_ARG(text_head(code, 40)), commands_ctl());
    }
    consents_free(&all);
    if (lock >= 0)
        close(lock);
    return set;
}
