#include "people/own_name.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "spool/groups.h"
#include "spool/overview.h"

enum {
    RESEND_DAYS = 7,
    NEWEST_ROWS = 2000, /* so that a post costs no more in a busy group; it is then sent sooner */
};

/* The setting certified_name may name one, with or without its "@". */
static bool choose(const struct names *names, const char *setting, const struct key *user,
                   struct certificate *chosen)
{
    struct fingerprint holder = key_fingerprint(user);
    struct span wanted = span_of(setting);
    if (!wanted.len)
        return names_of(names, &holder, chosen, 1) > 0;
    if (span_is(wanted, "no"))
        return false;
    span_eat(&wanted, "@");
    return names_find(names, wanted, chosen) && key_equal(&chosen->holder, user);
}

struct header_search {
    struct spool *spool;
    const struct key *user;
    struct span value, body, replaced;
    int64_t since;
    size_t rows_left;
    bool found;
};

static bool look_for_header(void *context, const struct overview *row)
{
    struct header_search *search = context;
    if (row->date > search->since && key_equal(&row->author, search->user) &&
        !memmem(search->replaced.data, search->replaced.len, msgid_format(&row->id).text,
                MSGID_LENGTH)) {
        struct held held;
        /* A post that is sent twice must be the same article both times. */
        search->found =
            overview_load(search->spool, row, &held) &&
            !span_equal(held.article.body, search->body) &&
            span_equal(article_header(&held.article, CERTIFICATE_HEADER), search->value);
        articles_release(&held);
    }
    return !search->found && --search->rows_left && row->arrived > search->since;
}

void own_name_add_header(struct buf *value, struct spool *spool, const struct config *config,
                         const struct key *user, const struct article *draft)
{
    const struct names names = {spool, config->names_group, clock_now()};
    const struct group *group = groups_find(spool, draft->group);
    struct certificate chosen;
    if (!group || draft->encrypted.len || (draft->kind != KIND_POST && draft->kind != KIND_CHAT) ||
        !choose(&names, config->certified_name, user, &chosen))
        return;
    encoding_add_base64(value, chosen.json, strlen(chosen.json));
    struct header_search search = {spool,
                                   user,
                                   buf_span(value),
                                   draft->body,
                                   draft->supersedes.len ? draft->supersedes : SPAN(""),
                                   names.now - RESEND_DAYS * DAY,
                                   NEWEST_ROWS,
                                   false};
    overview_walk_back(spool, group, group->high, look_for_header, &search);
    if (search.found)
        buf_truncate(value, 0);
}

static struct names before_grace(const struct names *names)
{
    return (struct names){names->spool, names->registrar_group,
                          names->now - CERTIFICATES_GRACE_DAYS * DAY};
}

bool own_name_find_holder(const struct names *names, const char *name, struct certificate *found)
{
    const struct names then = before_grace(names);
    return names_find(names, span_of(name), found) ||
           (names_find(&then, span_of(name), found) && found->expires <= names->now);
}

static bool has_name(const struct certificate *list, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].name, name) == 0)
            return true;
    return false;
}

size_t own_name_list(const struct names *names, const struct key *user,
                     struct certificate found[OWN_NAMES])
{
    const struct names then = before_grace(names);
    struct fingerprint holder = key_fingerprint(user);
    size_t count = names_of(names, &holder, found, NAMES_PER_KEY);
    size_t end = count + names_of(&then, &holder, found + count, NAMES_PER_KEY);
    for (size_t i = count; i < end; i++) {
        struct certificate last;
        if (!has_name(found, count, found[i].name) &&
            own_name_find_holder(names, found[i].name, &last) && key_equal(&last.holder, user))
            found[count++] = last;
    }
    return count;
}

struct holder_search {
    const struct key *holder;
    bool found;
};

static void look_for_holder(void *context, const struct certificate *certificate)
{
    struct holder_search *search = context;
    search->found |= key_equal(&certificate->holder, search->holder);
}

void own_name_take_renewal(struct spool *spool, const struct certificate *certificate)
{
    struct holder_search search = {&certificate->holder, false};
    certificates_walk_name(spool, span_of(certificate->name), &certificate->issuer, look_for_holder,
                           &search);
    if (search.found)
        certificates_add(spool, certificate, 0);
}
