#include "draft/managing.h"

#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "crypto/hash.h"
#include "draft/foresight_cache.h"
#include "draft/sealing.h"
#include "draft/store.h"
#include "ingest/ingest.h"
#include "manage/change.h"
#include "outbox/outbox.h"
#include "people/keys.h"
#include "rules/rules.h"

bool managing_seal(const struct config *config, const struct reading_key *key, struct span text,
                   struct queued *queued, struct error *error)
{
    struct article draft = article_ours(text);
    if (!sealing_seal(config, key, text, queued, error))
        return false;
    build_set_header(&queued->text, "Action", article_header(&draft, "Action"));
    return true;
}

/* Visits from that place in the list on.  False if a draft could not be read, which the push
 * reports. */
static bool walk_from(const char *state_dir, const struct outbox_list *list, size_t first,
                      const struct draft_kind *kind, struct span group, managing_visitor *visit,
                      void *context)
{
    bool all_read = true;
    for (size_t i = first; i < list->count; i++) {
        struct queued queued = {0};
        struct error ignored;
        if (list->items[i].place == OUTBOX_REFUSED)
            continue;
        if (outbox_load(state_dir, &list->items[i], &queued, &ignored) != FILE_READ)
            all_read = false;
        else if (kinds_of(&queued) == kind &&
                 (!group.data || span_equal(queued_header(&queued, "Newsgroups"), group)))
            visit(context, &queued);
        queued_free(&queued);
    }
    return all_read;
}

bool managing_walk_waiting(const char *state_dir, const struct draft_kind *kind, struct span group,
                           managing_visitor *visit, void *context, struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    if (listed)
        walk_from(state_dir, &list, 0, kind, group, visit, context);
    outbox_list_free(&list);
    return listed;
}

bool managing_find_refused_expulsion(const char *state_dir, struct span group, uint32_t *number,
                                     struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *number = 0;
    for (size_t i = 0; listed && !*number && i < list.count; i++) {
        struct queued queued = {0};
        struct error damage;
        if (list.items[i].place != OUTBOX_REFUSED)
            continue;
        enum file_status status = outbox_load(state_dir, &list.items[i], &queued, &damage);
        if (status == FILE_READ ? span_equal(queued_header(&queued, "Newsgroups"), group) &&
                                      span_starts(queued_header(&queued, "Action"), "expel ")
                                : status != FILE_MISSING)
            *number = list.items[i].number;
        queued_free(&queued);
    }
    outbox_list_free(&list);
    return listed;
}

static bool make_stand_in(void *context, struct span fingerprint, struct key *key,
                          struct error *error)
{
    (void)context;
    (void)error;
    struct hash hash = hash_of(fingerprint);
    memcpy(key->octets, hash.octets, KEY_SIZE);
    return true;
}

void managing_foresee_change(struct buf *body, const struct article *draft)
{
    struct error none;
    json_t *change = json_loadb(draft->body.data, draft->body.len, 0, NULL);
    if (change_suits(change, body->len) && change_fill_keys(change, make_stand_in, NULL, &none))
        change_apply(body, change, draft->group, clock_now());
    json_decref(change);
}

static void foresee_waiting(void *body, const struct queued *queued)
{
    struct article draft = article_ours(buf_span(&queued->text));
    managing_foresee_change(body, &draft);
}

void managing_add_held(struct buf *body, struct spool *spool, struct span group)
{
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, group));
    struct held held = {0};
    if (manifest && articles_load(spool, &manifest->id, &held))
        buf_add(body, held.article.body);
    articles_release(&held);
}

bool managing_foresee(struct spool *spool, const struct config *config, struct span group,
                      struct buf *body, struct error *error)
{
    struct buf held = {0};
    managing_add_held(&held, spool, group);
    struct outbox_list list;
    bool listed = outbox_list(config->state_dir, &list, error);
    const struct foresight_basis basis = {config->state_dir, group, buf_span(&held), &list};
    size_t done = listed ? foresight_cache_load(&basis, body) : 0;
    if (listed && done < list.count &&
        walk_from(config->state_dir, &list, done, &kind_manifest, group, foresee_waiting, body) &&
        spool_ok(spool))
        foresight_cache_save(&basis, buf_span(body));
    outbox_list_free(&list);
    buf_free(&held);
    return listed;
}

bool managing_check_owner(struct span body, struct span group, const struct key *user,
                          struct error *error)
{
    if (!body.len)
        return error_set(error, EX_DATAERR, "%.*s is not held", SPAN_ARG(group));
    json_t *fields = json_load_canonical(body);
    struct key owner;
    bool owns = key_parse(json_member_span(fields, "owner"), &owner) && key_equal(&owner, user);
    json_decref(fields);
    return owns ||
           error_set(error, EX_DATAERR, "only its owner can do that in %.*s", SPAN_ARG(group));
}

bool managing_check_rules(const struct composition *c, struct span text, struct error *error)
{
    struct article draft;
    if (text.len > BUILD_MAX_DRAFT)
        return error_set(error, EX_DATAERR, "it is too large by %zu octets",
                         text.len - BUILD_MAX_DRAFT);
    struct verdict verdict = article_split(text, &draft);
    if (verdict_ok(verdict)) {
        /* Whether the user stores the group is no reason to refuse what is meant for others. */
        struct policy policy = policy_of(c->config);
        policy.keep = "*";
        draft.author = *c->author;
        draft.date = clock_now();
        draft.dated = true;
        verdict = rules_preview(c->spool, &policy, draft.date, &draft);
    }
    return verdict_ok(verdict) ||
           error_set(error, EX_DATAERR, "%s",
                     verdict.lack == LACK_MANIFEST ? "the group has expired"
                     : verdict.lack == LACK_ROOT   ? "the first post of its thread is not held"
                                                   : verdict.detail);
}

bool managing_fetch(const struct sending *sending, struct span group, struct buf *raw,
                    struct manifest **manifest, struct error *error)
{
    char *id = span_dup(group);
    struct verdict verdict;
    *manifest = NULL;
    bool fetched = sending->fetch_manifest(sending->peer, id, raw, manifest, error) &&
                   (!*manifest || ingest_own(sending->config, buf_span(raw), &verdict, error));
    free(id);
    return fetched;
}

void managing_add_manifest(struct buf *text, struct span group, struct span body)
{
    buf_printf(
        text, "Newsgroups: %.*s\r\nControl: manifest\r\nContent-Type: application/json\r\n\r\n%.*s",
        SPAN_ARG(group), SPAN_ARG(body));
}

enum send_result managing_sign_next(const struct sending *sending, struct span last,
                                    const json_t *change, struct buf *raw, struct error *error)
{
    struct span group = article_ours(buf_span(&sending->text)).group;
    struct buf body = {0}, text = {0};
    buf_add(&body, last);
    change_apply(&body, change, group, sending->now);
    managing_add_manifest(&text, group, buf_span(&body));
    enum send_result result = sending_sign(sending, buf_span(&text), raw, error);
    buf_free(&body);
    buf_free(&text);
    return result;
}

static bool find_key_here(const struct config *config, const struct fingerprint *fingerprint,
                          struct key *key, bool *found, struct error *error)
{
    struct choices choices = {0};
    struct names names = {NULL, config->names_group, clock_now()};
    if (choices_load(&choices, config->state_dir, error))
        names.spool = spool_open_to_read(config->state_dir, error);
    *found = names.spool && keys_find(&names, &choices, fingerprint, key);
    choices_free(&choices);
    return names.spool && spool_close(names.spool, error);
}

enum send_result managing_find_key(const struct sending *sending, struct span fingerprint,
                                   struct key *key, struct error *error)
{
    struct fingerprint wanted = {""};
    if (key_parse(fingerprint, key))
        return SEND_OK;
    SPAN_COPY(wanted.text, fingerprint);
    bool found, sound = find_key_here(sending->config, &wanted, key, &found, error);
    for (const char *const *name = keys_own_groups; sound && !found && *name; name++) {
        char *group = mem_printf("%s@%s", *name, wanted.text);
        struct buf raw = {0};
        struct manifest *manifest = NULL;
        sound = sending->fetch_manifest(sending->peer, group, &raw, &manifest, error);
        found = manifest && group_id_belongs_to(span_of(group), &manifest->owner);
        if (found)
            *key = manifest->owner;
        manifest_free(manifest);
        buf_free(&raw);
        free(group);
    }
    if (!sound)
        return SEND_STOP;
    return found ? SEND_OK
                 : SEND_REFUSED(error,
                                "the peer knows no key with the fingerprint %s; check it, or "
                                "give the whole key",
                                wanted.text);
}

bool managing_queue_mail(const struct sending *sending, const struct key *to, struct span subject,
                         struct span references, struct span body, struct error *error)
{
    struct buf text = {0};
    build_add_header(&text, "Newsgroups", span_of(group_id_make("inbox", to).text));
    build_add_header(&text, "Subject", text_trim(subject));
    if (references.len)
        build_add_header(&text, "References", references);
    buf_add_text(&text, "Content-Type: text/plain; charset=utf-8\r\nMessage-Kind: post\r\n\r\n");
    buf_add(&text, body);
    struct reading_key *key = reading_key_of(sending->author);
    uint32_t number;
    bool queued = store_draft(sending->config, &kind_mail, key, buf_span(&text), &number, error);
    reading_key_free(key);
    buf_free(&text);
    return queued;
}
