#include "guard/search.h"

#include "base/text.h"
#include "outbox/consents.h"

#include <stdarg.h>
#include <stdio.h>

static const struct guard *const guards[] = {&guard_signature, &guard_identity, &guard_metadata,
                                             &guard_portal};

struct guard_search {
    const struct guarded *guarded;
    const struct guard *guard;
    struct reading_state reading; /* for a private draft */
    struct consents known, stopped;
};

/* A portal is public, whoever writes to it. */
static bool is_private(const struct guard_search *search)
{
    return search->guarded->is_private && search->guard != &guard_portal;
}

/* A command may queue a letter with no secret at hand.  The hash is then keyed by the public half
 * of the reading key, which is on this disk and nowhere else. */
static struct hash keyed_hash(const struct guard_search *search, const struct hash *plain,
                              const struct reading_key *key)
{
    struct span octets = span_make(plain, sizeof *plain);
    return key ? reading_key_digest(key, octets)
               : hash_labelled("unseen private consent",
                               span_make(&search->reading.public, KEY_SIZE), octets);
}

/* What may be published may also be sent in private, but not the reverse. */
bool guard_is_allowed(const struct guard_search *search, struct span thing)
{
    struct hash plain = consents_hash(search->guard->name, thing);
    if (consents_allows(&search->known, &plain))
        return true;
    if (!is_private(search))
        return false;
    struct hash with_key = keyed_hash(search, &plain, search->guarded->key);
    struct hash without = keyed_hash(search, &plain, NULL);
    return consents_allows(&search->known, &with_key) || consents_allows(&search->known, &without);
}

bool guard_was_in_earlier(const struct guarded *guarded, struct span text)
{
    struct span earlier = guarded->earlier;
    return earlier.len && memmem(earlier.data, earlier.len, text.data, text.len);
}

void guard_stop(struct guard_search *search, struct span thing, const char *format, ...)
{
    if (search->stopped.count == CONSENTS_STOPPED_KEPT || guard_is_allowed(search, thing))
        return;
    char what[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    struct hash hash = consents_hash(search->guard->name, thing);
    if (is_private(search))
        hash = keyed_hash(search, &hash, search->guarded->key);
    struct consent consent = consents_make(search->guard->name, hash, span_of(what));
    consent.is_private = is_private(search);
    consents_put(&search->stopped, consent);
}

/* X-Allow may have commas or spaces between the names. */
static bool next_name(struct span *rest, struct span *field, struct span *name)
{
    while (!span_next_word(field, name))
        if (!span_next_field(rest, ',', field))
            return false;
    return true;
}

static struct span waivers_of(const struct decoded *post)
{
    return post ? buf_span(&post->allow) : SPAN("");
}

bool guard_is_waived(const struct decoded *post, const char *name)
{
    for (struct span rest = waivers_of(post), field = {0}, word; next_name(&rest, &field, &word);)
        if (span_is_nocase(word, name))
            return true;
    return false;
}

static bool check_waivers(const struct decoded *post, struct error *error)
{
    for (struct span rest = waivers_of(post), field = {0}, word; next_name(&rest, &field, &word);) {
        bool known = false;
        for (size_t i = 0; i < COUNT_OF(guards); i++)
            known |= span_is_nocase(word, guards[i]->name);
        if (!known)
            return error_set(error, EX_DATAERR,
                             "there is no guard \"%.*s\" to allow; the guards are signature, "
                             "identity, metadata and portal",
                             SPAN_ARG(text_head(word, 40)));
    }
    return true;
}

bool guard_check(const struct guarded *guarded, struct error *error)
{
    const char *state_dir = guarded->config->state_dir;
    struct guard_search search = {.guarded = guarded};
    struct own_names names = {0};
    if (guarded->post)
        own_names_find(&names, guarded);
    bool passes = check_waivers(guarded->post, error) &&
                  consents_load(state_dir, &search.known, error) &&
                  (!guarded->is_private || reading_key_state(state_dir, &search.reading, error));
    for (size_t i = 0; passes && i < COUNT_OF(guards); i++) {
        search.guard = guards[i];
        if (guarded->post ? !guard_is_waived(guarded->post, guards[i]->name)
                          : !guards[i]->needs_post)
            passes = guards[i]->search(&search, guarded, &names, error);
    }
    if (passes && search.stopped.count)
        passes = consents_refuse(state_dir, &search.stopped, error);
    own_names_free(&names);
    consents_free(&search.known);
    consents_free(&search.stopped);
    return passes;
}
