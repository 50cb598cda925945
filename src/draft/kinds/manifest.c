/* A new group, or a change of one.  The draft's body is the change (manage/change.h), which is
 * applied to the manifest that the peer has when it is sent.  A node answers 240 to a stale serial
 * and changes nothing, so the manifest is fetched again afterwards. */
#include "draft/managing.h"

#include "base/clock.h"
#include "base/commands.h"
#include "manage/change.h"

static json_t *change_in(const struct article *draft)
{
    return json_loadb(draft->body.data, draft->body.len, 0, NULL);
}

/* A group's min_ripe holds for its manifests too, so the owner could not take it back. */
static bool check_ripe_enough(const struct composition *c, const struct article *draft,
                              struct error *error)
{
    json_t *change = change_in(draft);
    int level = (int)json_integer_value(json_object_get(change_part(change, "set"), "min_ripe"));
    json_decref(change);
    return !level || level <= c->level ||
           error_set(error, EX_DATAERR,
                     "that would shut out your own key; first run: %s ripen --level %d",
                     commands_ctl(), level);
}

static bool check_against(const struct composition *c, const struct article *draft,
                          struct buf *body, struct error *error)
{
    json_t *change = change_in(draft);
    bool is_new = change_is_new(change), may_start = change_suits(change, false);
    json_decref(change);
    if (is_new && body->len)
        return error_set(error, EX_DATAERR, "you have %.*s already", SPAN_ARG(draft->group));
    if ((body->len || !may_start) &&
        !managing_check_owner(buf_span(body), draft->group, c->author, error))
        return false;
    struct buf text = {0};
    managing_foresee_change(body, draft);
    managing_add_manifest(&text, draft->group, buf_span(body));
    /* The rules refuse every avatar, as nodes do by default. */
    bool passes =
        group_id_named(draft->group, "avatar") ||
        (managing_check_rules(c, buf_span(&text), error) && check_ripe_enough(c, draft, error));
    buf_free(&text);
    return passes;
}

static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    json_t *change = change_in(&draft);
    bool is_for_own_use = json_object_get(change, "first") != NULL;
    json_decref(change);
    if (group_id_key_bound(draft.group) && !group_id_named(draft.group, "feed") && !is_for_own_use)
        return error_set(error, EX_DATAERR, "the name %.*s is reserved for a key's own use",
                         SPAN_ARG(group_id_name(draft.group)));
    struct buf body = {0};
    bool passes = managing_foresee(c->spool, c->config, draft.group, &body, error) &&
                  check_against(c, &draft, &body, error);
    buf_free(&body);
    return passes;
}

/* One look at the peer, for one draft. */
struct manifest_look {
    struct sending *sending;
    struct article draft;
    json_t *change; /* with whole keys */
    enum send_result lookup;
    struct buf raw;
    struct manifest *current; /* the peer's, or NULL */
};

static bool find_key(void *context, struct span fingerprint, struct key *key, struct error *error)
{
    struct manifest_look *look = context;
    look->lookup = managing_find_key(look->sending, fingerprint, key, error);
    return look->lookup == SEND_OK;
}

/* Call end_look either way. */
static enum send_result take_look(struct manifest_look *look, struct sending *sending,
                                  struct error *error)
{
    *look = (struct manifest_look){sending, .draft = article_ours(buf_span(&sending->text))};
    look->change = change_in(&look->draft);
    sending->min_pow = 0; /* a manifest does not owe its own group's postage */
    if (!json_is_object(look->change))
        return SEND_REFUSED(error, "it is damaged");
    if (!change_fill_keys(look->change, find_key, look, error))
        return look->lookup;
    return send_or_stop(
        managing_fetch(sending, look->draft.group, &look->raw, &look->current, error));
}

static void end_look(struct manifest_look *look)
{
    json_decref(look->change);
    manifest_free(look->current);
    buf_free(&look->raw);
}

static bool is_in_effect(const struct manifest_look *look)
{
    const struct manifest *current = look->current;
    return current && change_is_in_effect(look->change, current->json) &&
           !(group_id_key_bound(look->draft.group) &&
             change_renewal_is_due(current->expires, clock_now()));
}

/* The peer's, unless another node has given us a newer one. */
static bool load_base(const struct manifest_look *look, struct buf *body, struct error *error)
{
    struct spool *spool = spool_open_to_read(look->sending->config->state_dir, error);
    if (!spool)
        return false;
    const struct manifest *ours = groups_manifest(spool, groups_find(spool, look->draft.group));
    if (ours && (!look->current || ours->serial > look->current->serial))
        managing_add_held(body, spool, look->draft.group);
    if (!body->len && look->current)
        buf_add(body, article_ours(buf_span(&look->raw)).body);
    return spool_close(spool, error);
}

static enum send_result sign_next(const struct manifest_look *look, struct buf *body,
                                  struct buf *raw, struct error *error)
{
    const struct sending *sending = look->sending;
    struct span group = look->draft.group;
    if (!load_base(look, body, error))
        return SEND_STOP;
    if (change_is_new(look->change) && body->len)
        return SEND_REFUSED(error, "%.*s exists already; change it with %s manage set",
                            SPAN_ARG(group), commands_ctl());
    if (!body->len && json_object_get(look->change, "only_if_held"))
        return SEND_NEEDLESS;
    if ((body->len || !change_suits(look->change, false)) &&
        !managing_check_owner(buf_span(body), group, &sending->author->public, error))
        return SEND_REFUSE;
    return managing_sign_next(sending, buf_span(body), look->change, raw, error);
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct manifest_look look;
    struct buf body = {0};
    enum send_result result = take_look(&look, sending, error);
    if (result == SEND_OK)
        result = is_in_effect(&look) ? SEND_NEEDLESS : sign_next(&look, &body, raw, error);
    buf_free(&body);
    end_look(&look);
    return result;
}

/* With an equal serial, ours could win by its Message-ID and undo what was changed elsewhere. */
static enum send_result review(struct sending *sending, struct error *error)
{
    struct manifest_look look;
    struct verdict verdict;
    enum send_result result = take_look(&look, sending, error);
    struct article signed_before = article_ours(buf_span(&sending->queued->article));
    struct manifest *ours = manifest_parse(&signed_before, &verdict);
    if (result == SEND_OK && look.current && !msgid_equal(&look.current->id, &signed_before.id) &&
        (!ours || look.current->serial >= ours->serial))
        result = SEND_REMAKE;
    manifest_free(ours);
    end_look(&look);
    return result;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct manifest_look look;
    enum send_result result = take_look(&look, sending, error);
    struct msgid sent = article_ours(buf_span(&sending->queued->article)).id;
    if (result == SEND_OK && look.current && !msgid_equal(&look.current->id, &sent) &&
        !is_in_effect(&look))
        result = SEND_REMAKE;
    end_look(&look);
    return result;
}

const struct draft_kind kind_manifest = {
    .name = "manifest",
    .label = "manifest",
    .may_recur = true,
    .holds_up = true,
    .review = review,
    .make = make,
    .finish = finish,
};

const struct composer composer_manifest = {
    .check = check,
};
