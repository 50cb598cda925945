#include "people/claims.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "crypto/hash.h"
#include "people/own_name.h"
#include "spool/mail.h"

#include <stdio.h>

#define REFUSAL_START "name "
#define REFUSAL_END ": refused"

#define REVEAL_FROM HOUR
#define REVEAL_UNTIL (7 * DAY - HOUR) /* the last hour is left for the postage and the way */

/* Anybody's earlier commit can hold up a council for a week and an hour. */
#define COUNCIL_DECIDES_WITHIN (8 * DAY)
#define OWNER_DECIDES_WITHIN (3 * DAY)

static const char *const actions[] = {"claim", "renew", "release"};

const char *claims_action_name(enum claim_action action)
{
    return actions[action];
}

struct claim claims_make(const char *name, enum claim_action action, int64_t held_until)
{
    struct claim claim = {.action = action, .held_until = held_until};
    snprintf(claim.name, sizeof claim.name, "%s", name);
    return claim;
}

static bool parse(const char *name, const json_t *entry, struct claim *claim)
{
    enum claim_action action = CLAIM_NEW;
    while (action < COUNT_OF(actions) &&
           !span_is(json_member_span(entry, "action"), actions[action]))
        action++;
    if (action == COUNT_OF(actions) || !certificate_name_is_valid(span_of(name)))
        return false;
    const json_t *queued = json_object_get(entry, "queued");
    *claim = claims_make(name, action, upkeep_time(entry, "held_until"));
    if (json_is_within(queued, CLAIM_NO_DRAFT, CLAIM_POST))
        claim->queued = (enum claim_draft)json_integer_value(queued);
    if (msgid_parse(json_member_span(entry, "commit"), &claim->commit) &&
        encoding_from_hex(json_member_span(entry, "nonce"), claim->nonce, CLAIM_NONCE_SIZE))
        claim->committed = upkeep_time(entry, "committed");
    claim->sent = upkeep_time(entry, "sent");
    return true;
}

bool claims_at(const struct upkeep *upkeep, size_t index, struct claim *claim)
{
    json_t *all = upkeep->claims;
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at))
        if (parse(json_object_iter_key(at), json_object_iter_value(at), claim) && !index--)
            return true;
    return false;
}

bool claims_find(const struct upkeep *upkeep, struct span name, struct claim *claim)
{
    char *text = span_dup(name);
    bool found = parse(text, json_object_get(upkeep->claims, text), claim);
    free(text);
    return found;
}

void claims_store(struct upkeep *upkeep, const struct claim *claim)
{
    json_t *entry = mem_checked(json_pack("{ss sI si sI}", "action", actions[claim->action],
                                          "held_until", (json_int_t)claim->held_until, "queued",
                                          (int)claim->queued, "sent", (json_int_t)claim->sent));
    if (claim->committed) {
        struct buf nonce = {0};
        encoding_add_hex(&nonce, claim->nonce, CLAIM_NONCE_SIZE);
        json_object_set_new(entry, "committed", json_integer(claim->committed));
        json_object_set_new(entry, "commit", json_string(msgid_format(&claim->commit).text));
        json_object_set_new(entry, "nonce", json_string(buf_text(&nonce)));
        buf_free(&nonce);
    }
    json_object_set_new(upkeep->claims, claim->name, entry);
}

void claims_remove(struct upkeep *upkeep, const char *name)
{
    json_object_del(upkeep->claims, name);
}

/* The name under which the spool remembers a refusal.  Free it. */
static char *refusal_name(const struct key *sender, struct span name)
{
    return mem_printf("refused %.*s by %s", SPAN_ARG(name), key_fingerprint(sender).text);
}

/* Empty unless the subject is a refusal's. */
static struct span name_refused(struct span subject)
{
    if (!span_eat(&subject, REFUSAL_START) || !span_ends(subject, REFUSAL_END))
        return SPAN("");
    return span_head(subject, subject.len - strlen(REFUSAL_END));
}

bool claims_is_refusal(struct span subject)
{
    return certificate_name_is_valid(name_refused(subject));
}

void claims_note_letter(struct spool *spool, const struct key *sender, struct span subject,
                        int64_t date)
{
    char *name = refusal_name(sender, name_refused(subject));
    if (claims_is_refusal(subject) && date > mail_value(spool, name))
        mail_set_value(spool, name, date);
    free(name);
}

static bool is_refused(const struct names *names, const struct claim *claim)
{
    bool refused = false;
    const struct key *key;
    for (size_t i = 0; !refused && (key = names_registrar_key(names, i)); i++) {
        char *name = refusal_name(key, span_of(claim->name));
        refused = mail_value(names->spool, name) >= claim->sent;
        free(name);
    }
    return refused;
}

bool claims_is_overdue(const struct claim *claim, int64_t now)
{
    return claim->sent && (claim->committed ? now > claim->committed + COUNCIL_DECIDES_WITHIN
                                            : now > claim->sent + OWNER_DECIDES_WITHIN);
}

enum claim_stage claims_stage(const struct names *names, const struct key *user,
                              const struct claim *claim)
{
    struct certificate last;
    bool is_held = own_name_find_holder(names, claim->name, &last);
    bool is_users = is_held && key_equal(&last.holder, user);
    /* A name that is no longer the user's can be neither renewed nor released. */
    if (is_users ? claim->action != CLAIM_RELEASE && last.expires > claim->held_until
                 : claim->action != CLAIM_NEW)
        return CLAIM_DONE;
    if (is_held && !is_users)
        return CLAIM_TAKEN;
    if (claim->sent)
        return is_refused(names, claim)               ? CLAIM_REFUSED
               : claims_is_overdue(claim, names->now) ? CLAIM_UNANSWERED
                                                      : CLAIM_SENT;
    if (!claim->committed || names->now > claim->committed + REVEAL_UNTIL)
        return CLAIM_TO_SEND;
    return names->now < claim->committed + REVEAL_FROM ? CLAIM_COMMITTED : CLAIM_TO_REVEAL;
}

/* A valid name has no character that JSON escapes. */
void claims_add_request(struct buf *out, const struct claim *claim)
{
    buf_printf(out, "{\"action\":\"%s\",\"name\":\"%s\",\"v\":1}", actions[claim->action],
               claim->name);
}

void claims_add_commit(struct buf *out, const struct claim *claim)
{
    struct buf request = {0};
    claims_add_request(&request, claim);
    struct hash hash = hash_labelled("UNSEENET-NAME-COMMIT-1",
                                     span_make(claim->nonce, CLAIM_NONCE_SIZE), buf_span(&request));
    buf_add_text(out, "{\"commit\":\"");
    encoding_add_base64(out, hash.octets, HASH_SIZE);
    buf_add_text(out, "\",\"v\":1}");
    buf_free(&request);
}

void claims_add_reveal(struct buf *out, const struct claim *claim, const struct key *user)
{
    buf_add_text(out, "{\"claim\":");
    claims_add_request(out, claim);
    buf_add_text(out, ",\"nonce\":\"");
    encoding_add_base64(out, claim->nonce, CLAIM_NONCE_SIZE);
    buf_printf(out, "\",\"reply_inbox\":\"%s\",\"v\":1}", group_id_make("inbox", user).text);
}
