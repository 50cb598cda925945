#include "people/names.h"

#include "article/json.h"
#include "spool/groups.h"

#include <stdio.h>

/* The keys that may give a name.  A registrar's are the owner and the posters of its group. */
struct issuers {
    const struct key *first; /* NULL if there are none */
    struct key_list others;
};

/* The search for the certificate that counts for one name. */
struct contest {
    const struct names *names;
    struct issuers issuers;
    bool of_sub_names;
    bool found, disputed;
    struct certificate *best;
};

static struct issuers registrars_of(const struct names *names)
{
    const struct manifest *manifest =
        groups_manifest(names->spool, groups_find(names->spool, span_of(names->registrar_group)));
    if (!manifest || !manifest->has_owner)
        return (struct issuers){0};
    return (struct issuers){&manifest->owner, manifest->posters};
}

/* NULL past the last. */
static const struct key *issuer_at(const struct issuers *issuers, size_t index)
{
    if (!index)
        return issuers->first;
    return index <= issuers->others.count ? &issuers->others.keys[index - 1] : NULL;
}

static bool is_acceptable(const struct contest *contest, const struct certificate *certificate)
{
    if ((certificate->kind == CERTIFICATE_SUB) != contest->of_sub_names ||
        contest->names->now < certificate->issued || contest->names->now >= certificate->expires)
        return false;
    const struct key *issuer;
    for (size_t i = 0; (issuer = issuer_at(&contest->issuers, i)); i++)
        if (certificates_is_revoked_by(contest->names->spool, issuer, certificate))
            return false;
    return true;
}

/* The higher serial wins, and then the earlier claim.  A certificate without a claim sorts first,
 * and cannot settle a tie. */
static void compete(void *context, const struct certificate *certificate)
{
    struct contest *contest = context;
    struct certificate *best = contest->best;
    if (!is_acceptable(contest, certificate))
        return;
    if (!contest->found || certificate->serial > best->serial) {
        *best = *certificate;
        contest->found = true;
        contest->disputed = false;
    } else if (certificate->serial == best->serial) {
        int order = strcmp(certificate->claim, best->claim);
        if (!key_equal(&certificate->holder, &best->holder) &&
            (!order || !*certificate->claim || !*best->claim))
            contest->disputed = true;
        else if (order < 0 && *certificate->claim)
            contest->disputed = false;
        if (order < 0)
            *best = *certificate;
    }
}

static bool find_from(const struct names *names, struct issuers issuers, bool of_sub_names,
                      struct span name, struct certificate *found)
{
    struct contest contest = {names, issuers, of_sub_names, .best = found};
    const struct key *issuer;
    for (size_t i = 0; (issuer = issuer_at(&issuers, i)); i++)
        certificates_walk_name(names->spool, name, issuer, compete, &contest);
    return contest.found && !contest.disputed;
}

bool names_find(const struct names *names, struct span name, struct certificate *found)
{
    if (!certificate_name_is_valid(name))
        return false;
    struct issuers registrars = registrars_of(names);
    if (find_from(names, registrars, false, name, found))
        return true;
    if (!span_has(name, '@') ||
        !find_from(names, registrars, false, certificate_parent(name), found))
        return false;
    struct key parent_holder = found->holder;
    return find_from(names, (struct issuers){.first = &parent_holder}, true, name, found);
}

/* The names that a key has sent last, the latest first. */
struct recent_names {
    struct recent_name {
        char text[CERTIFICATE_NAME_MAX + 1];
        int64_t sent;
    } items[NAMES_PER_KEY + 1];
    size_t count;
};

static void note_recent(void *context, struct span name, int64_t sent)
{
    struct recent_names *recent = context;
    size_t at = 0;
    while (at < recent->count && !span_is(name, recent->items[at].text))
        at++;
    if (at < recent->count && recent->items[at].sent >= sent)
        return;
    if (at == recent->count && recent->count < NAMES_PER_KEY)
        recent->count++;
    for (; at && recent->items[at - 1].sent < sent; at--)
        recent->items[at] = recent->items[at - 1];
    recent->items[at].sent = sent;
    snprintf(recent->items[at].text, sizeof recent->items[at].text, "%.*s", SPAN_ARG(name));
}

static bool is_held_by(const struct certificate *certificate, const struct fingerprint *holder)
{
    return strcmp(key_fingerprint(&certificate->holder).text, holder->text) == 0;
}

size_t names_of(const struct names *names, const struct fingerprint *holder,
                struct certificate *found, size_t room)
{
    struct recent_names recent;
    recent.count = 0;
    certificates_walk_holder(names->spool, holder, note_recent, &recent);
    size_t count = 0;
    int64_t first_sent = 0;
    for (size_t i = 0; i < recent.count; i++) {
        struct certificate next;
        if (!names_find(names, span_of(recent.items[i].text), &next) || !is_held_by(&next, holder))
            continue;
        if (count && recent.items[i].sent == first_sent && next.kind < found[0].kind) {
            struct certificate former = found[0];
            found[0] = next;
            next = former;
        }
        if (!count)
            first_sent = recent.items[i].sent;
        if (count < room)
            found[count++] = next;
    }
    return count;
}

static void note_revocations(const struct names *names, const struct article *article,
                             bool of_sub_names)
{
    json_t *object = json_load_canonical(article->body);
    const json_t *list = json_object_get(object, "revoked");
    if (json_is_within(json_object_get(object, "v"), 1, 1) && json_is_array(list) &&
        certificates_start_revoking(names->spool, &article->author, of_sub_names, article->date))
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *entry = json_array_get(list, i);
            struct span name = json_member_span(entry, "name");
            if (certificate_name_is_valid(name))
                certificates_revoke(names->spool, &article->author, of_sub_names, name,
                                    json_integer_value(json_object_get(entry, "serial")));
        }
    json_decref(object);
}

static bool is_by_registrar(const struct names *names, const struct article *article)
{
    if (!span_is(article->group, names->registrar_group))
        return false;
    struct issuers registrars = registrars_of(names);
    return registrars.first && (key_equal(registrars.first, &article->author) ||
                                manifest_lists(&registrars.others, &article->author));
}

bool names_note_article(const struct names *names, const struct article *article)
{
    struct certificate certificate;
    bool sent =
        certificate_from_header(article_header(article, CERTIFICATE_HEADER), &certificate) &&
        key_equal(&certificate.holder, &article->author);
    if (sent)
        certificates_add(names->spool, &certificate, article->date);

    bool by_registrar = is_by_registrar(names, article);
    if (by_registrar && span_starts(article->subject, "name ") &&
        certificate_parse(article->body, &certificate)) {
        certificates_add(names->spool, &certificate, 0);
        return true;
    }
    bool revokes = span_is(article->subject, "revoked") &&
                   (by_registrar || (group_id_named(article->group, "names") &&
                                     group_id_belongs_to(article->group, &article->author)));
    if (revokes)
        note_revocations(names, article, !by_registrar);
    return sent || revokes;
}
