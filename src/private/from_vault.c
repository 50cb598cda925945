#include "private/from_vault.h"

#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "private/epoch.h"
#include "private/members.h"
#include "private/opening.h"
#include "private/plain.h"
#include "spool/envelopes.h"

#include <sodium.h>

enum { SESSION_MESSAGES = 64, ISO_TO_SECONDS = 19 };

static bool store_secret(struct spool *spool, const char *group, const char *epoch_text,
                         struct span hex, const struct key *user)
{
    uint8_t secret[EPOCH_SECRET_SIZE];
    uint64_t epoch;
    struct buf envelope = {0};
    bool sound = span_to_number(span_of(epoch_text), INT64_MAX, &epoch) &&
                 encoding_from_hex(hex, secret, sizeof secret) &&
                 box_seal(&envelope, span_make(secret, sizeof secret), user);
    if (sound)
        envelopes_add(spool, span_of(group), epoch, buf_span(&envelope));
    sodium_memzero(secret, sizeof secret);
    buf_free(&envelope);
    return sound;
}

/* The owner's vault lists those who have the newest of its secrets. */
static void store_members(struct spool *spool, const char *group, json_t *keys,
                          const json_t *members)
{
    uint64_t epoch, newest = 0;
    struct key member;
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        if (span_to_number(span_of(json_object_iter_key(at)), INT64_MAX, &epoch) && epoch > newest)
            newest = epoch;
    for (size_t i = 0; i < json_array_size(members); i++)
        if (key_parse(json_span(json_array_get(members, i)), &member))
            members_note_key(spool, span_of(group), newest, &member);
}

static bool store_group(const char *state_dir, const char *group, const json_t *entry,
                        const struct key *user, size_t *groups, struct error *error)
{
    json_t *keys = json_object_get(entry, "keys");
    const json_t *members = json_object_get(entry, "members");
    if (!json_object_size(keys) || !group_id_valid(span_of(group)))
        return true;
    struct spool *spool = spool_open_to_write(
        state_dir, (json_object_size(keys) + json_array_size(members)) * 512, error);
    if (!spool)
        return false;
    bool any = false;
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        any |= store_secret(spool, group, json_object_iter_key(at),
                            json_span(json_object_iter_value(at)), user);
    store_members(spool, group, keys, members);
    *groups += any;
    return spool_close(spool, error);
}

/* The client writes "2026-12-25T20:30:00.123456+00:00", always in UTC. */
static int64_t date_of(const json_t *sent)
{
    char *text =
        mem_printf("%.*sZ", SPAN_ARG(span_head(json_member_span(sent, "date"), ISO_TO_SECONDS)));
    int64_t date;
    if (!clock_parse_iso(span_of(text), &date))
        date = clock_now();
    free(text);
    return date;
}

static bool is_reaction(const json_t *sent)
{
    return span_is(json_member_span(sent, "kind"), "reaction");
}

static void add_plain(struct buf *text, const json_t *sent, struct article outer,
                      const struct imported *imported)
{
    struct buf head = {0}, references = {0};
    const json_t *list = json_object_get(sent, "references");
    struct msgid id;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (msgid_parse(json_span(json_array_get(list, i)), &id))
            buf_printf(&references, "%s%s", references.len ? " " : "", msgid_format(&id).text);
    outer.references = span_make(references.data, references.len);
    outer.date = date_of(sent);
    build_add_header(&head, "From", json_member_span(imported->identity, "display"));
    build_add_header(&head, "Subject", json_member_span(sent, "subject"));
    struct span kind = json_member_span(sent, "kind");
    build_add_header(&head, "Message-Kind",
                     span_is(kind, "chat") || is_reaction(sent) ? kind : SPAN("post"));
    if (is_reaction(sent)) {
        build_add_header(&head, "Reaction", span_trim(json_member_span(sent, "body")));
        build_add_header(&head, "References", buf_span(&references));
    }
    buf_add_text(&head, "\r\n");
    struct article inner = article_ours(buf_span(&head));
    inner.body = json_member_span(sent, "body");
    plain_add(text, &outer, &inner, &imported->pair.public);
    buf_free(&head);
    buf_free(&references);
}

/* Says whether it was a letter or a chat line that is new here. */
static bool store_message(struct spool *spool, const json_t *sent, const struct imported *imported)
{
    struct article outer = {.group = json_member_span(sent, "group")};
    struct mail known;
    if (!msgid_parse(json_member_span(sent, "msgid"), &outer.id) || !group_id_valid(outer.group) ||
        mail_find(spool, &outer.id, &known))
        return false;
    struct buf text = {0}, sealed = {0};
    add_plain(&text, sent, outer, imported);
    bool stored = box_seal(&sealed, buf_span(&text), &imported->pair.public);
    if (stored)
        mail_add(spool, &outer.id, MAIL_IMPORTED, buf_span(&sealed), clock_now());
    buf_free(&text);
    buf_free(&sealed);
    return stored && !is_reaction(sent);
}

bool from_vault_store(const char *state_dir, const struct imported *imported,
                      struct from_vault *taken, struct error *error)
{
    *taken = (struct from_vault){0};
    json_t *groups = json_object_get(imported->vault, "groups");
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at))
        if (!store_group(state_dir, json_object_iter_key(at), json_object_iter_value(at),
                         &imported->pair.public, &taken->groups, error))
            return false;
    const json_t *sent = json_object_get(imported->vault, "sent");
    for (size_t next = 0; next < json_array_size(sent);) {
        struct spool *spool =
            spool_open_to_write(state_dir, (size_t)SESSION_MESSAGES * ARTICLE_MAX, error);
        if (!spool)
            return false;
        for (size_t i = 0; i < SESSION_MESSAGES && next < json_array_size(sent); i++)
            taken->messages += store_message(spool, json_array_get(sent, next++), imported);
        if (!spool_close(spool, error))
            return false;
    }
    struct opening opening;
    return opening_run(state_dir, &imported->pair, &opening, error);
}
