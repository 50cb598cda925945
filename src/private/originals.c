#include "private/originals.h"

#include "private/opening.h"

#define ALL_SEALED "sent sealed"

enum { SESSION_MESSAGES = 16 };

static bool is_clear(struct span original)
{
    return verdict_ok(article_parse(original, &(struct article){0}));
}

bool originals_load(const struct config *config, bool may_ask, const struct msgid *id,
                    struct buf *raw, struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    struct mail mail;
    struct buf stored = {0};
    if (spool && mail_find(spool, id, &mail) &&
        (mail.origin == MAIL_RECEIVED || mail.origin == MAIL_SENT))
        buf_add(&stored, mail_original(spool, id));
    bool loaded = spool && spool_close(spool, error);
    struct reading_key *key = NULL;
    if (loaded && stored.len && !is_clear(buf_span(&stored)))
        loaded = (key = opening_unlock(config, may_ask, error)) &&
                 (reading_key_open(raw, buf_span(&stored), key) ||
                  error_set(error, EX_DATAERR, "%s was sent under another author key",
                            msgid_format(id).text));
    else
        buf_add(raw, buf_span(&stored));
    reading_key_free(key);
    buf_free(&stored);
    return loaded;
}

static void seal_if_sent(struct spool *spool, const struct msgid *id,
                         const struct reading_state *reader)
{
    struct mail mail;
    struct buf sealed = {0};
    if (!mail_find(spool, id, &mail) || mail.origin != MAIL_SENT ||
        !is_clear(mail_original(spool, id)))
        return;
    reading_key_seal(&sealed, mail_original(spool, id), reader);
    mail_set_original(spool, id, buf_span(&sealed));
    buf_free(&sealed);
}

bool originals_seal_old(const char *state_dir, const struct reading_state *reader,
                        struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    struct msgid_list ids = {0};
    bool due = spool && !mail_value(spool, ALL_SEALED);
    if (due)
        mail_all(spool, &ids);
    bool sound = spool && spool_close(spool, error);
    while (sound && due) {
        size_t count = ids.count < SESSION_MESSAGES ? ids.count : SESSION_MESSAGES;
        spool = spool_open_to_write(state_dir, (count + 1) * ARTICLE_MAX, error);
        while (spool && count--)
            seal_if_sent(spool, &ids.items[--ids.count], reader);
        due = ids.count > 0;
        if (spool && !due)
            mail_set_value(spool, ALL_SEALED, 1);
        sound = spool && spool_close(spool, error);
    }
    free(ids.items);
    return sound;
}
