#include "people/names.h"

#include "article/json.h"
#include "people/registrar.h"

/* A key that may give a name. */
struct issuer {
    const struct key *key;
    enum revocation_list list; /* where its revocations are */
    int64_t until;             /* what it has issued from then on does not count */
};

/* The search for the certificate that counts for one name. */
struct contest {
    const struct names *names;
    const struct registrar *registrar;
    const struct key *parent_holder; /* set for a sub-name, of which it is the only issuer */
    struct issuer issuer;            /* whose certificates are being looked at */
    bool found, disputed;
    struct certificate *best;
};

/* The council's members, and then the owner and posters of the registrar's first group.  The key is
 * NULL past the last. */
static struct issuer registrar_key_at(const struct registrar *registrar, size_t index)
{
    const struct council *council = registrar->council ? registrar->council->council : NULL;
    const struct manifest *owned = registrar->owned;
    if (council && index < council->count)
        return (struct issuer){&council->members[index].key, REVOKED_BY_COUNCIL, INT64_MAX};
    index -= council ? council->count : 0;
    if (!owned || index > owned->posters.count)
        return (struct issuer){0};
    return (struct issuer){index ? &owned->posters.keys[index - 1] : &owned->owner,
                           REVOKED_BY_REGISTRAR, registrar->moved_on};
}

const struct key *names_registrar_key(const struct names *names, size_t index)
{
    struct registrar registrar = registrar_find(names->spool, names->registrar_group);
    return registrar_key_at(&registrar, index).key;
}

static struct issuer issuer_at(const struct contest *contest, size_t index)
{
    if (!contest->parent_holder)
        return registrar_key_at(contest->registrar, index);
    return (struct issuer){index ? NULL : contest->parent_holder, REVOKED_SUB_NAMES, INT64_MAX};
}

static bool is_acceptable(const struct contest *contest, const struct certificate *certificate)
{
    if ((certificate->kind == CERTIFICATE_SUB) != (contest->parent_holder != NULL) ||
        contest->names->now < certificate->issued || contest->names->now >= certificate->expires ||
        certificate->issued >= contest->issuer.until)
        return false;
    struct issuer issuer;
    for (size_t i = 0; (issuer = issuer_at(contest, i)).key; i++)
        if (certificates_is_revoked_by(contest->names->spool, issuer.key, issuer.list, certificate))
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

static bool find_from(const struct names *names, const struct key *parent_holder, struct span name,
                      struct certificate *found)
{
    struct registrar registrar = registrar_find(names->spool, names->registrar_group);
    struct contest contest = {names, &registrar, parent_holder, .best = found};
    for (size_t i = 0; (contest.issuer = issuer_at(&contest, i)).key; i++)
        certificates_walk_name(names->spool, name, contest.issuer.key, compete, &contest);
    return contest.found && !contest.disputed;
}

bool names_find(const struct names *names, struct span name, struct certificate *found)
{
    if (!certificate_name_is_valid(name))
        return false;
    if (find_from(names, NULL, name, found))
        return true;
    if (!span_has(name, '@') || !find_from(names, NULL, certificate_parent(name), found))
        return false;
    struct key parent_holder = found->holder;
    return find_from(names, &parent_holder, name, found);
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
    SPAN_COPY(recent->items[at].text, name);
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
                             enum revocation_list list)
{
    json_t *object = json_load_canonical(article->body);
    const json_t *entries = json_object_get(object, "revoked");
    if (json_is_within(json_object_get(object, "v"), 1, 1) && json_is_array(entries) &&
        certificates_start_revoking(names->spool, &article->author, list, article->date))
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            struct span name = json_member_span(entry, "name");
            if (certificate_name_is_valid(name))
                certificates_revoke(names->spool, &article->author, list, name,
                                    json_integer_value(json_object_get(entry, "serial")));
        }
    json_decref(object);
}

/* The article's author, if it is in one of the registrar's groups and by a key of that group's. */
static struct issuer registrar_key_of(const struct names *names, const struct article *article)
{
    struct registrar registrar = registrar_find(names->spool, names->registrar_group);
    struct issuer issuer;
    for (size_t i = 0; (issuer = registrar_key_at(&registrar, i)).key; i++)
        if (key_equal(issuer.key, &article->author) &&
            span_is(article->group, issuer.list == REVOKED_BY_COUNCIL ? registrar.council_id.text
                                                                      : names->registrar_group))
            break;
    return issuer;
}

bool names_note_article(const struct names *names, const struct article *article)
{
    struct certificate certificate;
    bool sent =
        certificate_from_header(article_header(article, CERTIFICATE_HEADER), &certificate) &&
        key_equal(&certificate.holder, &article->author);
    if (sent)
        certificates_add(names->spool, &certificate, article->date);

    bool revokes = span_is(article->subject, "revoked");
    if (!revokes && !span_starts(article->subject, "name "))
        return sent;
    struct issuer author = registrar_key_of(names, article);
    if (!revokes && author.key && certificate_parse(article->body, &certificate))
        certificates_add(names->spool, &certificate, 0);
    else if (revokes && author.key)
        note_revocations(names, article, author.list);
    else if (revokes && group_id_named(article->group, "names") &&
             group_id_belongs_to(article->group, &article->author))
        note_revocations(names, article, REVOKED_SUB_NAMES);
    else
        return sent;
    return true;
}
