#include "draft/claiming.h"

#include "article/build.h"
#include "base/clock.h"
#include "draft/store.h"
#include "people/own_name.h"
#include "people/registrar.h"

/* The official client renews in the last 30 days.  A council may take 8 days to decide, so there we
 * begin early enough that a month with the machine off leaves no gap. */
enum { OWNER_DAYS_LEFT = 30, COUNCIL_DAYS_LEFT = 45 };

/* Where claims go, and how. */
struct destination {
    struct group_id group; /* "" if that is not known */
    enum claim_draft sort;
};

static struct destination find_destination(const struct names *names)
{
    struct registrar registrar = registrar_find(names->spool, names->registrar_group);
    struct destination destination = {.sort =
                                          *registrar.council_id.text ? CLAIM_POST : CLAIM_LETTER};
    struct span group = registrar_claims_group(&registrar);
    if (group.len)
        SPAN_COPY(destination.group.text, group);
    return destination;
}

static void begin_renewals(const struct names *names, struct upkeep *upkeep, enum claim_draft sort)
{
    struct certificate *held = mem_alloc(OWN_NAMES, sizeof *held);
    int64_t horizon = names->now + (sort == CLAIM_POST ? COUNCIL_DAYS_LEFT : OWNER_DAYS_LEFT) * DAY;
    size_t count = own_name_list(names, &upkeep->user, held);
    for (const struct certificate *each = held; each < held + count; each++) {
        struct claim claim;
        /* The registrar renews domain names unasked. */
        if (each->kind != CERTIFICATE_REGISTERED || each->expires >= horizon ||
            claims_find(upkeep, span_of(each->name), &claim))
            continue;
        claim = claims_make(each->name, CLAIM_RENEW, each->expires);
        claims_store(upkeep, &claim);
    }
    free(held);
}

/* A new claim that came to nothing is left for the user to see.  The others are tried again. */
static void tidy(const struct names *names, struct upkeep *upkeep)
{
    struct claim claim;
    for (size_t i = 0; claims_at(upkeep, i, &claim);) {
        if (claims_stage(names, &upkeep->user, &claim) == CLAIM_DONE) {
            claims_remove(upkeep, claim.name);
            continue;
        }
        if (claim.action != CLAIM_NEW && claims_is_overdue(&claim, names->now)) {
            struct claim again = claims_make(claim.name, claim.action, claim.held_until);
            claims_store(upkeep, &again);
        }
        i++;
    }
}

struct due_claims {
    struct destination destination;
    struct claim *items;
    size_t count;
};

static bool find_due(const struct config *config, struct upkeep *upkeep, struct due_claims *due,
                     struct error *error)
{
    struct names names = {spool_open_to_read(config->state_dir, error), config->names_group,
                          clock_now()};
    if (!names.spool)
        return false;
    due->destination = find_destination(&names);
    /* Without the registrar's manifests no certificate counts, which says nothing of the claims. */
    if (*due->destination.group.text) {
        tidy(&names, upkeep);
        begin_renewals(&names, upkeep, due->destination.sort);
    }
    struct claim claim;
    for (size_t i = 0; *due->destination.group.text && claims_at(upkeep, i, &claim); i++) {
        enum claim_stage stage = claims_stage(&names, &upkeep->user, &claim);
        if (stage != CLAIM_TO_SEND && stage != CLAIM_TO_REVEAL)
            continue;
        due->items = mem_grow(due->items, due->count, sizeof claim);
        due->items[due->count++] = claim;
    }
    return spool_close(names.spool, error);
}

static bool queue_step(const struct config *config, struct upkeep *upkeep,
                       const struct destination *destination, struct claim *claim,
                       struct error *error)
{
    const struct draft_kind *kind = destination->sort == CLAIM_POST ? &kind_claim : &kind_renewal;
    char *subject = mem_printf("%s %s", claims_action_name(claim->action), claim->name);
    struct buf text = {0};
    buf_printf(&text, "Newsgroups: %s\r\nSubject: %s\r\nContent-Type: application/json\r\n\r\n",
               destination->group.text, subject);
    claims_add_request(&text, claim);
    buf_add_text(&text, "\r\n");
    enum store_presence presence;
    uint32_t number;
    bool done = store_look_for(config->state_dir, kind, "Subject", subject, &presence, error);
    if (done && presence == STORE_ABSENT && claim->queued == destination->sort &&
        claim->action != CLAIM_RENEW) {
        claims_remove(upkeep, claim->name); /* the user has dropped its draft */
    } else if (done) {
        done = presence >= STORE_JUST_REFUSED ||
               store_draft(config, kind, NULL, buf_span(&text), &number, error);
        claim->queued = destination->sort;
        claims_store(upkeep, claim);
    }
    buf_free(&text);
    free(subject);
    return done;
}

bool claiming_queue_due(const struct config *config, struct upkeep *upkeep, struct error *error)
{
    struct due_claims due = {0};
    bool done = find_due(config, upkeep, &due, error);
    for (size_t i = 0; done && i < due.count; i++)
        done = queue_step(config, upkeep, &due.destination, &due.items[i], error);
    free(due.items);
    return done;
}

static bool find_claim(const struct upkeep *upkeep, const struct sending *sending,
                       struct claim *claim)
{
    struct span name = article_ours(buf_span(&sending->text)).subject, action;
    return span_next_word(&name, &action) && claims_find(upkeep, span_trim(name), claim) &&
           span_is(action, claims_action_name(claim->action));
}

enum send_result claiming_look_up(struct sending *sending, enum claim_draft sort,
                                  struct claim *claim, enum claim_stage *stage, struct error *error)
{
    const struct config *config = sending->config;
    struct upkeep upkeep;
    bool loaded = upkeep_load(&upkeep, config->state_dir, &sending->author->public, error);
    bool found = loaded && find_claim(&upkeep, sending, claim);
    upkeep_free(&upkeep);
    if (!found)
        return loaded ? SEND_NEEDLESS : SEND_WAIT;
    struct names names = {spool_open_to_read(config->state_dir, error), config->names_group,
                          sending->now};
    if (!names.spool)
        return SEND_STOP;
    struct destination destination = find_destination(&names);
    *stage = claims_stage(&names, &sending->author->public, claim);
    if (!spool_close(names.spool, error))
        return SEND_STOP;
    if (!*destination.group.text)
        return SEND_WAITING(error, "it is not known where the registrar takes claims");
    if (destination.sort != sort || *stage > CLAIM_TO_REVEAL)
        return SEND_NEEDLESS;
    build_set_header(&sending->text, "Newsgroups", span_of(destination.group.text));
    return SEND_OK;
}

struct taken_step {
    const struct sending *sending;
    const uint8_t *nonce;
};

static bool record(void *context, struct upkeep *upkeep, struct error *error)
{
    const struct taken_step *step = context;
    struct article article = article_ours(buf_span(&step->sending->queued->article));
    struct claim claim;
    (void)error;
    if (!find_claim(upkeep, step->sending, &claim))
        return true;
    claim.queued = CLAIM_NO_DRAFT;
    if (step->nonce) {
        claim.committed = article.date;
        claim.commit = article.id;
        memcpy(claim.nonce, step->nonce, CLAIM_NONCE_SIZE);
    } else {
        claim.sent = article.date;
    }
    claims_store(upkeep, &claim);
    return true;
}

enum send_result claiming_record(const struct sending *sending, const uint8_t *nonce,
                                 struct error *error)
{
    return send_or_stop(upkeep_change(sending->config->state_dir, &sending->author->public, record,
                                      &(struct taken_step){sending, nonce}, error));
}
