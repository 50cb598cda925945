#include "people/keys.h"

#include "spool/groups.h"

const char *const keys_own_groups[] = {"ripe", "inbox", "profile", "feed", NULL};

static bool take_if_fits(const struct key *candidate, const struct fingerprint *fingerprint,
                         struct key *key)
{
    *key = *candidate;
    return strcmp(key_fingerprint(key).text, fingerprint->text) == 0;
}

bool keys_find(const struct names *names, const struct choices *choices,
               const struct fingerprint *fingerprint, struct key *key)
{
    struct key given;
    struct certificate certificate;
    bool found = key_parse(span_of(choices_get(choices, CHOICE_KEYS, fingerprint->text)), &given) &&
                 take_if_fits(&given, fingerprint, key);
    for (const char *const *name = keys_own_groups; !found && *name; name++) {
        char *id = mem_printf("%s@%s", *name, fingerprint->text);
        const struct manifest *manifest =
            groups_manifest(names->spool, groups_find(names->spool, span_of(id)));
        found = manifest && manifest->has_owner && take_if_fits(&manifest->owner, fingerprint, key);
        free(id);
    }
    return found || (names_of(names, fingerprint, &certificate, 1) &&
                     take_if_fits(&certificate.holder, fingerprint, key));
}
