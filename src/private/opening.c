#include "private/opening.h"

#include "base/commands.h"
#include "identity/identity.h"
#include "private/closed.h"
#include "private/originals.h"
#include "private/submission_index.h"
#include "spool/envelopes.h"
#include "spool/lineage.h"

bool opening_run(const char *state_dir, const struct key_pair *user, struct opening *opening,
                 struct error *error)
{
    struct reading_state reader;
    *opening = (struct opening){0};
    if (!reading_key_state(state_dir, &reader, error))
        return false;
    if (!reader.started)
        return true;
    /* With another key, all that waits would be taken for noise. */
    if (user && !key_equal(&user->public, &reader.owner))
        return error_set(error, EX_CONFIG,
                         "private mail was started with another author key; put that key back, or "
                         "run: %s private on",
                         commands_ctl());
    struct reading_key *key = user ? reading_key_of(user) : NULL;
    bool done = originals_seal_old(state_dir, &reader, error) &&
                closed_search(state_dir, &reader, error) &&
                (!user || (mailbox_open_waiting(state_dir, user, &opening->mail, error) &&
                           closed_open_waiting(state_dir, user, &opening->posts, error) &&
                           submission_index_update(state_dir, key, error))) &&
                submission_index_drop_approved(state_dir, error);
    reading_key_free(key);
    return done;
}

static uint32_t count_groups(struct spool *spool)
{
    uint32_t count = 0;
    for (struct envelopes_place place = {0}; envelopes_next(spool, &place);) {
        const struct group *group = groups_find(spool, span_of(place.group.text));
        count += group && !group->removed && closed_is_member(spool, group);
        place.epoch = UINT64_MAX;
    }
    return count;
}

bool opening_count(const char *state_dir, struct private_counts *counts, struct error *error)
{
    uint32_t seen = mailbox_seen(state_dir);
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct msgid_list posts = {0};
    closed_list_waiting(spool, &posts);
    *counts = (struct private_counts){.mail = mail_list_count(spool, MAIL_MESSAGES),
                                      .new_mail = mailbox_count_new(spool, seen),
                                      .unopened = mail_count(spool, MAIL_WAITING) + posts.count,
                                      .unreadable = mail_count(spool, MAIL_UNREADABLE),
                                      .files_waiting = mailbox_files_waiting(spool),
                                      .groups = count_groups(spool)};
    free(posts.items);
    return spool_close(spool, error);
}

bool opening_state(const char *state_dir, const struct msgid *id, bool *is_private,
                   enum mail_state *state, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct mail mail = {.state = MAIL_OPENED};
    struct entry newest;
    *is_private = (mail_find(spool, id, &mail) && mail.list != MAIL_NOTICES) ||
                  (lineage_resolve(spool, 0, id, &newest) == STANDING_HELD &&
                   relations_count(spool, RELATION_OPENED, &newest.id, 1));
    *is_private |= mailbox_was_submitted(spool, id) && !articles_find(spool, id, &newest);
    *state = mail.state;
    return spool_close(spool, error);
}

struct reading_key *opening_unlock_by_file(const struct config *config, struct error *error)
{
    struct passphrase_source source = {.file = config->reader_password_file};
    struct secret password = {0};
    struct reading_key *key =
        passphrase_get(&password, source, false, error)
            ? reading_key_unlock(config->state_dir, secret_span(&password), error)
            : NULL;
    secret_free(&password);
    return key;
}

struct reading_key *opening_unlock(const struct config *config, bool may_ask, struct error *error)
{
    struct reading_key *key =
        config->reader_password_file ? opening_unlock_by_file(config, error) : NULL;
    if (key)
        return key;
    struct identity identity = identity_of(config);
    struct key_pair user;
    if (!may_ask && !passphrase_is_unattended(identity.source))
        error_set(error, EX_CONFIG, "set passphrase_file or passphrase_command");
    else if (identity_unlock(&identity, IDENTITY_AUTHOR, &user, error) == IDENTITY_FOUND)
        key = reading_key_of(&user);
    identity_forget(&identity);
    key_pair_wipe(&user);
    return key;
}
