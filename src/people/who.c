#include "people/who.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/fold.h"
#include "base/text.h"

#include "people/names.h"
#include "spool/groups.h"

enum { QUOTED_CHARACTERS = 100 };

static void set_key(struct who *who, const struct key *key)
{
    *who = (struct who){key_fingerprint(key), true, *key};
}

static void offer_key(struct who *who, const struct key *key)
{
    if (strcmp(key_fingerprint(key).text, who->fingerprint.text) == 0)
        set_key(who, key);
}

/* The address in "Name <address>", or else all of it. */
static struct span address_in(struct span text)
{
    const char *open = span_ends(text, ">") ? memrchr(text.data, '<', text.len) : NULL;
    return open ? span_make(open + 1, (size_t)(text.data + text.len - open) - 2) : text;
}

static bool read_fingerprint(struct span folded, struct who *who)
{
    struct span address = address_in(folded), digits = span_head(address, FINGERPRINT_LENGTH);
    struct span domain = span_skip(address, FINGERPRINT_LENGTH);
    if (digits.len != FINGERPRINT_LENGTH || !span_only(digits, BASE32_ALPHABET) ||
        (domain.len && !span_is(domain, "@unseenet.invalid")))
        return false;
    memcpy(who->fingerprint.text, digits.data, digits.len);
    return true;
}

size_t who_find_contacts(const struct choices *choices, struct span name, struct buf *matches)
{
    size_t count = 0;
    struct buf wanted = {0}, folded = {0};
    fold_add(&wanted, text_trim(name));
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_CONTACTS, &each);) {
        buf_truncate(&folded, 0);
        fold_add(&folded, span_of(each.value));
        if (span_equal(buf_span(&folded), buf_span(&wanted)))
            buf_printf(matches, "%s%s", count++ ? ", " : "", each.key);
    }
    buf_free(&wanted);
    buf_free(&folded);
    return count;
}

static bool read_name(const struct names *names, const struct choices *choices, struct span typed,
                      struct span folded, struct who *who, struct error *error)
{
    struct buf matches = {0};
    struct certificate certificate;
    size_t count = who_find_contacts(choices, typed, &matches);
    bool found = count == 1 && read_fingerprint(buf_span(&matches), who);
    span_eat(&folded, "@");
    typed = text_head(typed, QUOTED_CHARACTERS);
    if (count > 1) {
        error_set(error, EX_DATAERR, "several contacts are named %.*s; give one of %s",
                  SPAN_ARG(typed), buf_text(&matches));
    } else if (!found && names_find(names, folded, &certificate)) {
        set_key(who, &certificate.holder);
        found = true;
    } else if (!found) {
        error_set(error, EX_DATAERR,
                  "nobody is known as \"%.*s\"; give a fingerprint of %d characters, a contact's "
                  "name or a certified name",
                  SPAN_ARG(typed), FINGERPRINT_LENGTH);
    }
    buf_free(&matches);
    return found;
}

static void find_key(const struct names *names, const struct choices *choices, struct who *who)
{
    static const char *const own_groups[] = {"ripe", "inbox", "profile", "feed"};
    struct key key;
    struct certificate certificate;
    if (key_parse(span_of(choices_get(choices, CHOICE_KEYS, who->fingerprint.text)), &key))
        offer_key(who, &key);
    for (size_t i = 0; !who->has_key && i < COUNT_OF(own_groups); i++) {
        char *id = mem_printf("%s@%s", own_groups[i], who->fingerprint.text);
        const struct manifest *manifest =
            groups_manifest(names->spool, groups_find(names->spool, span_of(id)));
        if (manifest && manifest->has_owner)
            offer_key(who, &manifest->owner);
        free(id);
    }
    if (!who->has_key && names_of(names, &who->fingerprint, &certificate, 1))
        offer_key(who, &certificate.holder);
}

static bool is_contact(const struct choices *choices, struct span name)
{
    struct buf matches = {0};
    size_t count = who_find_contacts(choices, name, &matches);
    buf_free(&matches);
    return count > 0;
}

bool who_resolve_in(struct spool *spool, const struct config *config, struct span typed,
                    struct who *who, struct error *error)
{
    struct key key;
    struct choices choices = {0};
    *who = (struct who){0};
    if (key_parse(typed, &key)) {
        set_key(who, &key);
        return true;
    }
    if (!choices_load(&choices, config->state_dir, error))
        return false;
    struct names names = {spool, config->names_group, clock_now()};
    struct buf folded = {0};
    fold_add(&folded, text_trim(typed));
    bool found = read_fingerprint(buf_span(&folded), who);
    if (found)
        find_key(&names, &choices, who);
    /* A contact's name of 16 letters looks like a fingerprint. */
    if (!found || (!who->has_key && is_contact(&choices, typed))) {
        found = read_name(&names, &choices, typed, buf_span(&folded), who, error);
        if (found && !who->has_key)
            find_key(&names, &choices, who);
    }
    buf_free(&folded);
    choices_free(&choices);
    return found;
}

bool who_resolve(const struct config *config, struct span typed, struct who *who,
                 struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    bool found = who_resolve_in(spool, config, typed, who, error);
    return spool_close(spool, error) && found;
}
