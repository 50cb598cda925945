#include "people/vault_choices.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/encoding.h"
#include "base/plural.h"
#include "base/text.h"
#include "choices/choices.h"
#include "choices/follows.h"
#include "nntp/wildmat.h"
#include "spool/certificates.h"

enum { SESSION_CERTIFICATES = 256, LABEL_CHARACTERS = 64 };

struct taking {
    const struct config *config;
    const json_t *vault;
    struct vault_choices *taken;
};

static json_t *member_at(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

static bool has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (span_is(json_span(json_array_get(array, i)), text))
            return true;
    return false;
}

/* The client lists its own inbox there too.  Naming that in the public pull would tell every peer
 * who the user is. */
static bool is_for_reading(const struct taking *taking, const char *group)
{
    struct span id = span_of(group);
    const json_t *known = member_at(taking->vault, "groups", group);
    return group_id_valid(id) && (!group_id_key_bound(id) || group_id_named(id, "feed")) &&
           !span_is(json_member_span(known, "type"), "inbox") &&
           !span_is(json_span(member_at(known, "manifest", "type")), "inbox");
}

static void take_group(const struct taking *taking, struct choices *choices, const char *group)
{
    if (!group || !is_for_reading(taking, group) ||
        choices_get(choices, CHOICE_UNSUBSCRIBED, group))
        return;
    const json_t *known = member_at(taking->vault, "groups", group);
    bool is_feed = group_id_named(span_of(group), "feed") ||
                   span_is(json_span(member_at(known, "manifest", "view")), "feed");
    choices_subscribe(choices, group, true);
    choices_set(choices, CHOICE_SUBSCRIBED, group, SPAN(CHOICES_IMPORTED));
    taking->taken->feeds += is_feed;
    taking->taken->groups += !is_feed;
    taking->taken->uncovered += !wildmat_match(span_of(taking->config->groups), span_of(group));
}

/* A followed person's feeds are among the subscriptions, but for one that is yet to be made. */
static void take_groups(const struct taking *taking, struct choices *choices)
{
    const json_t *subscribed = json_object_get(taking->vault, "subscribed");
    for (size_t i = 0; i < json_array_size(subscribed); i++)
        take_group(taking, choices, json_string_value(json_array_get(subscribed, i)));
    json_t *people = member_at(taking->vault, "following", "people");
    for (void *at = json_object_iter(people); at; at = json_object_iter_next(people, at)) {
        const json_t *person = json_object_iter_value(at);
        char *feed = mem_printf("feed@%s", json_object_iter_key(at));
        if (!has_text(subscribed, feed) && !has_text(json_object_get(person, "feeds"), feed) &&
            !has_text(json_object_get(person, "skip"), feed))
            take_group(taking, choices, feed);
        free(feed);
    }
}

static void take_person(struct choices *choices, const char *fingerprint, const json_t *person)
{
    const json_t *left = json_object_get(person, "skip");
    for (size_t i = 0; i < json_array_size(left); i++) {
        const char *group = json_string_value(json_array_get(left, i));
        if (group_id_valid(span_of(group)) && !choices_get(choices, CHOICE_FOLLOWED_GROUPS, group))
            follows_remove_group(choices, group);
    }
    struct span name = text_head(text_trim(json_member_span(person, "name")), LABEL_CHARACTERS);
    bool has_label = span_of(choices_get(choices, CHOICE_FOLLOWED_PEOPLE, fingerprint)).len;
    follows_add_person(choices, fingerprint, has_label ? SPAN("") : name);
}

/* The member "timeline" has the groups that the user has put in, and the feeds taken out. */
static void take_follows(const struct taking *taking, struct choices *choices)
{
    json_t *groups = json_object_get(taking->vault, "timeline");
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        const char *group = json_object_iter_key(at);
        const json_t *on = json_object_get(json_object_iter_value(at), "on");
        if (!is_for_reading(taking, group) || !follows_would_add(choices, group))
            continue;
        if (json_is_true(on))
            follows_add_group(choices, group);
        else if (json_is_false(on))
            follows_remove_group(choices, group);
    }
    json_t *people = member_at(taking->vault, "following", "people");
    for (void *at = json_object_iter(people); at; at = json_object_iter_next(people, at)) {
        struct span fingerprint = span_of(json_object_iter_key(at));
        if (fingerprint.len == FINGERPRINT_LENGTH && span_only(fingerprint, BASE32_ALPHABET))
            take_person(choices, fingerprint.data, json_object_iter_value(at));
    }
}

/* people maps keys to objects, whose member `field` is the text for the list.  Returns how many it
 * has. */
static size_t take_people(struct choices *choices, enum choice_list list, json_t *people,
                          const char *field)
{
    size_t count = 0;
    for (void *at = json_object_iter(people); at; at = json_object_iter_next(people, at)) {
        struct span text = text_trim(json_member_span(json_object_iter_value(at), field));
        struct key key;
        if (!key_parse(span_of(json_object_iter_key(at)), &key) ||
            (list == CHOICE_CONTACTS && !text.len))
            continue;
        struct fingerprint fingerprint = key_fingerprint(&key);
        if (!choices_get(choices, list, fingerprint.text))
            choices_set(choices, list, fingerprint.text, text_head(text, LABEL_CHARACTERS));
        if (list == CHOICE_CONTACTS)
            choices_set(choices, CHOICE_KEYS, fingerprint.text, span_of(key_format(&key).text));
        count++;
    }
    return count;
}

static bool take_choices(void *context, struct choices *choices, struct error *error)
{
    const struct taking *taking = context;
    (void)error;
    take_groups(taking, choices);
    take_follows(taking, choices);
    taking->taken->contacts =
        take_people(choices, CHOICE_CONTACTS, json_object_get(taking->vault, "contacts"), "name");
    taking->taken->ignored = take_people(choices, CHOICE_IGNORED_KEYS,
                                         json_object_get(taking->vault, "ignored"), "label");
    return true;
}

/* revoked is a list of pairs of a name and a serial. */
static bool is_revoked(const json_t *revoked, const struct certificate *certificate)
{
    for (size_t i = 0; i < json_array_size(revoked); i++) {
        const json_t *pair = json_array_get(revoked, i);
        if (span_is(json_span(json_array_get(pair, 0)), certificate->name) &&
            json_number_value(json_array_get(pair, 1)) == (double)certificate->serial)
            return true;
    }
    return false;
}

/* The texts from first_sent on are those that their holders have sent, the latest last.  The vault
 * has no dates for them, so their places stand in. */
static bool store_certificates(const char *state_dir, const json_t *texts, size_t first_sent,
                               const json_t *revoked, struct error *error)
{
    for (size_t next = 0; next < json_array_size(texts);) {
        struct spool *spool = spool_open_to_write(
            state_dir, (size_t)SESSION_CERTIFICATES * CERTIFICATE_OCTETS, error);
        if (!spool)
            return false;
        for (size_t i = 0; i < SESSION_CERTIFICATES && next < json_array_size(texts); i++) {
            struct certificate certificate;
            if (certificate_parse(json_span(json_array_get(texts, next++)), &certificate) &&
                !is_revoked(revoked, &certificate))
                certificates_add(spool, &certificate, next > first_sent ? (int64_t)next : 0);
        }
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

/* A certificate lasts longer than nodes keep the post that brought it, so no pull may find it. */
static bool take_certificates(const char *state_dir, const json_t *naming, struct error *error)
{
    json_t *texts = json_array(), *seen = json_object_get(naming, "seen");
    json_array_extend(texts, member_at(naming, "names", "certs"));
    size_t first_sent = json_array_size(texts);
    for (void *at = json_object_iter(seen); at; at = json_object_iter_next(seen, at))
        json_array_extend(texts, json_object_iter_value(at));
    bool stored = store_certificates(state_dir, texts, first_sent,
                                     member_at(naming, "names", "revoked"), error);
    json_decref(texts);
    return stored;
}

bool vault_choices_store(const struct config *config, const json_t *vault,
                         struct vault_choices *taken, struct error *error)
{
    struct taking taking = {config, vault, taken};
    *taken = (struct vault_choices){0};
    return !vault ||
           (choices_change(config->state_dir, take_choices, &taking, error) &&
            take_certificates(config->state_dir, json_object_get(vault, "naming"), error));
}

void vault_choices_tell(const struct log *log, const struct vault_choices *taken)
{
    if (taken->groups || taken->feeds || taken->contacts || taken->ignored)
        log_notice(log, "brought %s, %s, %s and %s", plural(taken->groups, "subscription").text,
                   plural(taken->feeds, "feed").text, plural(taken->contacts, "contact").text,
                   plural(taken->ignored, "ignored key").text);
    if (taken->uncovered)
        log_notice(log,
                   "the setting \"groups\" does not cover %zu of those groups, so pulls will name "
                   "them to your peers",
                   taken->uncovered);
}
