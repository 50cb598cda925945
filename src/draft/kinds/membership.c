/* The owner's side of a closed group.  The draft's Action is "open", "invite WHO", "expel WHO" or
 * "expel WHO anyway", where WHO is a key or a fingerprint.  Its body is a note for that person.
 *
 * A node takes a second secret for an epoch, and so locks out all who have the first.  So the
 * peer's key updates are fetched before one is made or offered again, and a draft keeps its secret.
 */
#include "draft/managing.h"

#include "article/json.h"
#include "base/encoding.h"
#include "base/plural.h"
#include "draft/sealing.h"
#include "private/closed.h"
#include "private/members.h"
#include "private/opening.h"
#include "private/sealed.h"

#include <sodium.h>

enum { MOST_MEMBERS = 490 }; /* whose envelopes fit in one key update */

struct membership_action {
    bool invites, expels, anyway;
    struct span person;
    bool has_key;
    struct key key;
    struct fingerprint fingerprint;
};

static struct membership_action read_action(struct span header)
{
    struct membership_action action = {0};
    struct span verb = {0}, last = {0};
    span_next_word(&header, &verb);
    span_next_word(&header, &action.person);
    action.anyway = span_next_word(&header, &last);
    action.invites = span_is(verb, "invite");
    action.expels = span_is(verb, "expel");
    action.has_key = key_parse(action.person, &action.key);
    if (action.has_key)
        action.fingerprint = key_fingerprint(&action.key);
    else
        SPAN_COPY(action.fingerprint.text, action.person);
    return action;
}

static bool is_about(const struct membership_action *action, const struct key *key)
{
    return strcmp(action->fingerprint.text, key_fingerprint(key).text) == 0;
}

/* Takes the action's person out of the list, and says whether they were in it. */
static bool take_member(struct key_list *members, struct membership_action *action)
{
    for (size_t i = 0; i < members->count; i++)
        if (is_about(action, &members->keys[i])) {
            action->key = members->keys[i];
            action->has_key = true;
            members->keys[i] = members->keys[--members->count];
            return true;
        }
    return false;
}

static bool find_members(struct spool *spool, const char *state_dir, struct span id,
                         const struct key *owner, const struct membership_action *action,
                         struct members *members, struct error *error)
{
    struct choices choices = {0};
    const struct group *group = groups_find(spool, id);
    bool loaded = choices_load(&choices, state_dir, error);
    *members = (struct members){0};
    if (loaded && group)
        *members =
            members_find(spool, &choices, group, owner, action->has_key ? &action->key : NULL);
    choices_free(&choices);
    return loaded;
}

/* others are the members apart from the action's person. */
static bool check_others(const struct membership_action *action, const struct members *others,
                         size_t unknown, struct error *error)
{
    if (action->invites && others->keys.count + unknown >= MOST_MEMBERS)
        return error_set(error, EX_DATAERR, "a closed group has room for %d members", MOST_MEMBERS);
    return !action->expels || !unknown || action->anyway ||
           error_set(error, EX_DATAERR,
                     "%s invited elsewhere, with a key that is not known here, and would be shut "
                     "out too; invite them again from here, or give --yes",
                     plural_of(unknown, "member was", "members were").text);
}

struct foresight {
    const struct membership_action *action;
    bool is_member, others_wait;
};

static void follow_waiting(void *context, const struct queued *queued)
{
    struct foresight *foresight = context;
    struct membership_action waiting = read_action(queued_header(queued, "Action"));
    if (strcmp(waiting.fingerprint.text, foresight->action->fingerprint.text) == 0)
        foresight->is_member = waiting.invites;
    else
        foresight->others_wait = true;
}

static bool check_person(const struct composition *c, struct span group,
                         struct membership_action *action, struct error *error)
{
    const char *state_dir = c->config->state_dir;
    if (is_about(action, c->author))
        return error_set(error, EX_DATAERR, "the owner is always a member");
    struct members members;
    bool passes = find_members(c->spool, state_dir, group, c->author, action, &members, error);
    struct foresight foresight = {action, .is_member = take_member(&members.keys, action)};
    passes = passes &&
             managing_walk_waiting(state_dir, c->kind, group, follow_waiting, &foresight, error);
    /* A key that is still to be looked up may be one of the unknown, and so may those invited. */
    bool may_be_unknown = members.unknown && !action->has_key;
    if (passes && action->expels && !foresight.is_member && !may_be_unknown && !action->anyway)
        passes = error_set(error, EX_DATAERR,
                           "%s is not a member; to give the others a new key all the same, give "
                           "--yes",
                           action->fingerprint.text);
    passes =
        passes && check_others(action, &members,
                               foresight.others_wait ? 0 : members.unknown - may_be_unknown, error);
    free(members.keys.keys);
    return passes;
}

static bool check_group(const struct composition *c, struct span group, struct error *error)
{
    struct buf body = {0};
    bool owns = managing_foresee(c->spool, c->config, group, &body, error) &&
                managing_check_owner(buf_span(&body), group, c->author, error);
    json_t *fields = json_load_canonical(buf_span(&body));
    bool closed = span_is(json_member_span(fields, "type"), "closed");
    json_decref(fields);
    buf_free(&body);
    return owns && (closed || error_set(error, EX_DATAERR,
                                        "%.*s is not a closed group, so it has no members; to keep "
                                        "somebody out, use ban",
                                        SPAN_ARG(group)));
}

static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    struct membership_action action = read_action(article_header(&draft, "Action"));
    return check_group(c, draft.group, error) && sealing_check_size(c, error) &&
           (!action.person.len || check_person(c, draft.group, &action, error));
}

/* How the group stands, once the peer has been asked.  Call end_look either way. */
struct membership_look {
    struct sending *sending;
    struct span group;
    struct membership_action action;
    struct members members;
    bool was_member; /* the action's person, who has been taken out of members */
    bool has_keys;
    struct epoch_keys keys; /* of the newest epoch */
};

static void end_look(struct membership_look *look)
{
    free(look->members.keys.keys);
    epoch_wipe(&look->keys);
}

/* The members that were found are stored, since what told their keys may expire. */
static enum send_result read_standing(struct membership_look *look, struct error *error)
{
    enum { ROW_OCTETS = 512 };
    const struct sending *sending = look->sending;
    const char *state_dir = sending->config->state_dir;
    struct spool *spool = spool_open_to_write(state_dir, (size_t)MOST_MEMBERS * ROW_OCTETS, error);
    if (!spool)
        return SEND_STOP;
    struct group *group = groups_find(spool, look->group);
    const struct manifest *manifest = groups_manifest(spool, group);
    bool owns = manifest && manifest->type == GROUP_CLOSED &&
                manifest_owned_by(manifest, &sending->author->public);
    free(look->members.keys.keys);
    bool found = find_members(spool, state_dir, look->group, &sending->author->public,
                              &look->action, &look->members, error);
    for (size_t i = 0; i < look->members.keys.count; i++)
        members_note_key(spool, look->group, look->members.epoch, &look->members.keys.keys[i]);
    look->was_member = take_member(&look->members.keys, &look->action);
    look->has_keys = owns && closed_current_keys(spool, group, sending->author, &look->keys);
    if (!spool_close(spool, error) || !found)
        return SEND_STOP;
    return owns ? SEND_OK
                : SEND_REFUSED(error, "no closed group %.*s of yours is held",
                               SPAN_ARG(look->group));
}

static enum send_result take_look(struct membership_look *look, struct sending *sending,
                                  struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    *look = (struct membership_look){sending, draft.group,
                                     .action = read_action(article_header(&draft, "Action"))};
    struct opening opening;
    uint64_t peers_epoch;
    if (!sending->fetch_keys(sending, draft.group, &peers_epoch, error) ||
        !opening_run(sending->config->state_dir, sending->author, &opening, error))
        return SEND_STOP;
    enum send_result result = read_standing(look, error);
    if (result == SEND_OK && peers_epoch > look->members.epoch)
        return SEND_WAITING(error, "the peer has a newer key for the group than is held here; "
                                   "subscribe to the group, and pull");
    return result;
}

static enum send_result look_up_person(struct membership_look *look, struct error *error)
{
    struct membership_action *action = &look->action;
    if (action->has_key || !(action->invites || look->members.unknown))
        return SEND_OK;
    enum send_result result = managing_find_key(look->sending, action->person, &action->key, error);
    action->has_key = result == SEND_OK;
    return action->has_key ? read_standing(look, error) : result;
}

static json_t *state_of(struct queued *queued)
{
    if (!queued->state)
        queued->state = json_object();
    return queued->state;
}

/* The secret of the next epoch: the one that this draft has made for it before, or a new one. */
static bool next_keys(const struct membership_look *look, struct epoch_keys *keys)
{
    const struct key_pair *owner = look->sending->author;
    json_t *state = state_of(look->sending->queued);
    uint64_t number = look->members.epoch + 1;
    struct buf envelope = {0}, text = {0};
    struct box_key opener;
    box_key_of(&opener, owner);
    bool made = json_integer_value(json_object_get(state, "epoch")) == (json_int_t)number &&
                sealed_read_armour(&envelope, json_member_span(state, "envelope")) &&
                epoch_from_envelope(keys, number, buf_span(&envelope), &opener);
    if (!made) {
        randombytes_buf(keys->secret, sizeof keys->secret);
        epoch_from_secret(keys, number, keys->secret);
        buf_free(&envelope);
        made = box_seal(&envelope, span_make(keys->secret, sizeof keys->secret), &owner->public);
        encoding_add_base64(&text, envelope.data, envelope.len);
        json_object_set_new(state, "epoch", json_integer((json_int_t)number));
        json_object_set_new(state, "envelope", json_string(buf_text(&text)));
    }
    sodium_memzero(&opener, sizeof opener);
    buf_free(&envelope);
    buf_free(&text);
    return made;
}

static enum send_result sign_control(struct membership_look *look, struct buf *raw,
                                     struct error *error)
{
    struct sending *sending = look->sending;
    struct membership_action *action = &look->action;
    enum members_control control = !look->members.epoch ? MEMBERS_FIRST_UPDATE
                                   : action->invites    ? MEMBERS_GRANT
                                                        : MEMBERS_CLOSING_UPDATE;
    if (control == MEMBERS_GRANT && !look->has_keys)
        return SEND_REFUSED(error, "you do not have the newest key of %.*s", SPAN_ARG(look->group));
    struct key_list readers =
        action->invites ? (struct key_list){&action->key, 1} : look->members.keys;
    struct buf text = {0};
    bool made = (control == MEMBERS_GRANT || next_keys(look, &look->keys)) &&
                members_add_draft(&text, control, look->group, &look->keys,
                                  &sending->author->public, &readers);
    enum send_result result = made ? sending_sign(sending, buf_span(&text), raw, error)
                                   : SEND_REFUSED(error, "nothing can be sealed to that key");
    if (action->has_key)
        json_object_set_new(state_of(sending->queued), "person",
                            json_string(key_format(&action->key).text));
    buf_free(&text);
    return result;
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct membership_look look;
    const struct membership_action *action = &look.action;
    enum send_result result = take_look(&look, sending, error);
    if (result == SEND_OK)
        result = look_up_person(&look, error);
    if (result == SEND_OK) {
        if (action->expels ? !look.was_member && !action->anyway
                           : !action->invites && look.members.epoch)
            result = SEND_NEEDLESS;
        else
            result = check_others(action, &look.members, look.members.unknown, error)
                         ? sign_control(&look, raw, error)
                         : SEND_REFUSE;
    }
    end_look(&look);
    return result;
}

static bool is_held(const struct sending *sending, const struct msgid *id, bool *held,
                    struct error *error)
{
    struct entry entry;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    *held = spool && articles_find(spool, id, &entry);
    return spool && spool_close(spool, error);
}

/* An update of ours must have the envelopes of all who have been invited since it was signed. */
static bool reaches_all(const struct membership_look *look, const struct article *update,
                        uint64_t epoch)
{
    uint8_t envelope[EPOCH_ENVELOPE_SIZE];
    for (size_t i = 0; i < look->members.keys.count; i++)
        if (!epoch_find_envelope(update, epoch, &look->members.keys.keys[i], envelope))
            return false;
    return !look->members.unknown || look->action.anyway;
}

/* Drops an article that the peer does not have, if the group has moved on. */
static enum send_result review(struct sending *sending, struct error *error)
{
    struct membership_look look;
    struct article ours = article_ours(buf_span(&sending->queued->article));
    uint64_t epoch;
    bool taken = false;
    enum send_result result = take_look(&look, sending, error);
    if (result == SEND_OK && !is_held(sending, &ours.id, &taken, error))
        result = SEND_STOP;
    if (result == SEND_OK && !taken && epoch_of_article(&ours, &epoch) &&
        (span_is(ours.verb, "key-grant")
             ? epoch != look.members.epoch
             : epoch != look.members.epoch + 1 || !reaches_all(&look, &ours, epoch)))
        result = SEND_REMAKE;
    end_look(&look);
    return result;
}

static bool store_member(const struct sending *sending, const struct key *member,
                         struct error *error)
{
    struct article sent = article_ours(buf_span(&sending->queued->article));
    uint64_t epoch;
    struct spool *spool = spool_open_to_write(sending->config->state_dir, ARTICLE_MAX, error);
    if (spool && epoch_of_article(&sent, &epoch))
        members_note_key(spool, sent.group, epoch, member);
    return spool && spool_close(spool, error);
}

/* Queues a letter, since nothing in the protocol tells a person of an invitation or a removal. */
static bool tell(const struct sending *sending, const struct article *draft, bool invited,
                 const struct key *person, struct error *error)
{
    struct buf subject = {0}, body = {0};
    buf_printf(&subject, "%s %.*s", invited ? "Invitation to" : "Removed from",
               SPAN_ARG(draft->group));
    if (invited)
        buf_printf(&body,
                   "You have been invited to a closed group. Subscribe to it to read and post:"
                   "\r\n\r\nunseenet:%.*s\r\n%s",
                   SPAN_ARG(draft->group), span_trim(draft->body).len ? "\r\n" : "");
    if (span_trim(draft->body).len)
        buf_add(&body, draft->body);
    bool told = !body.len || managing_queue_mail(sending, person, buf_span(&subject), SPAN(""),
                                                 buf_span(&body), error);
    buf_free(&subject);
    buf_free(&body);
    return told;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    bool invited = read_action(article_header(&draft, "Action")).invites;
    struct opening opening;
    struct key person;
    if (!opening_run(sending->config->state_dir, sending->author, &opening, error))
        return SEND_STOP;
    if (!key_parse(json_member_span(sending->queued->state, "person"), &person))
        return SEND_OK;
    return send_or_stop((!invited || store_member(sending, &person, error)) &&
                        tell(sending, &draft, invited, &person, error));
}

const struct draft_kind kind_membership = {
    .name = "membership",
    .label = "change of members",
    .may_recur = true,
    .holds_up = true,
    .seal = managing_seal,
    .unseal = sealing_unseal,
    .review = review,
    .make = make,
    .finish = finish,
};

const struct composer composer_membership = {
    .check = check,
};
