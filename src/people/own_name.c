#include "people/own_name.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "spool/groups.h"
#include "spool/overview.h"

enum {
    RESEND_DAYS = 7,
    RENEW_DAYS_LEFT = 30,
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

size_t own_name_find_ending(struct spool *spool, const struct config *config,
                            const struct key *user, struct certificate found[NAMES_PER_KEY])
{
    /* A registered name lasts a year, so one that is due was valid a month ago. */
    const struct names now = {spool, config->names_group, clock_now()};
    const struct names then = {spool, config->names_group, now.now - CERTIFICATES_GRACE_DAYS * DAY};
    struct fingerprint holder = key_fingerprint(user);
    size_t held = names_of(&then, &holder, found, NAMES_PER_KEY), count = 0;
    for (size_t i = 0; i < held; i++) {
        struct certificate current;
        if (!names_find(&now, span_of(found[i].name), &current))
            current = found[i];
        if (current.kind == CERTIFICATE_REGISTERED && key_equal(&current.holder, user) &&
            current.expires < now.now + RENEW_DAYS_LEFT * DAY)
            found[count++] = current;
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
