#include "private/submission_index.h"

#include "base/map.h"
#include "outbox/outbox.h"

/* The name under which the spool has the number of the last submission that is in the index. */
#define INDEXED "submissions indexed"

enum { SESSION_MESSAGES = 256, ROW_OCTETS = 1024 };

/* The first submission after that number. */
static bool next_after(struct spool *spool, uint32_t number, struct mail *mail)
{
    return number < UINT32_MAX && mail_seek(spool, MAIL_SUBMISSIONS, number + 1, false, mail);
}

static bool read_enclosure(struct spool *spool, const struct reading_key *key,
                           const struct mail *mail, struct mail_enclosure *enclosure)
{
    struct held message;
    struct article post;
    bool read = mailbox_load(spool, key, &mail->id, &message) &&
                verdict_ok(article_parse(message.article.body, &post));
    if (read)
        *enclosure = (struct mail_enclosure){post.id, mail->id};
    articles_release(&message);
    return read;
}

struct msgid_list submission_index_find(struct spool *spool, const struct reading_key *key,
                                        const struct msgid *post)
{
    struct msgid_list messages = {0};
    struct mail_enclosure each = {.post = *post};
    while (mail_next_enclosure(spool, &each) && msgid_equal(&each.post, post))
        msgid_list_add(&messages, each.message);
    /* An earlier release kept no index, and a run may have ended before it came to its own. */
    for (struct mail mail = {.number = (uint32_t)mail_value(spool, INDEXED)};
         key && next_after(spool, mail.number, &mail);)
        if (read_enclosure(spool, key, &mail, &each) && msgid_equal(&each.post, post))
            msgid_list_add(&messages, mail.id);
    return messages;
}

/* Says whether there are more. */
static bool index_some(struct spool *spool, const struct reading_key *key)
{
    struct mail mail = {.number = (uint32_t)mail_value(spool, INDEXED)};
    for (size_t count = 0; count < SESSION_MESSAGES; count++) {
        struct mail_enclosure enclosure;
        if (!next_after(spool, mail.number, &mail))
            return false;
        if (read_enclosure(spool, key, &mail, &enclosure))
            mail_add_enclosure(spool, &enclosure);
        mail_set_value(spool, INDEXED, mail.number);
    }
    return true;
}

bool submission_index_update(const char *state_dir, const struct reading_key *key,
                             struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool more = spool && next_after(spool, (uint32_t)mail_value(spool, INDEXED), &(struct mail){0});
    while (spool && spool_close(spool, error)) {
        if (!more)
            return true;
        spool = spool_open_to_write(state_dir, (size_t)SESSION_MESSAGES * ROW_OCTETS, error);
        more = spool && index_some(spool, key);
    }
    return false;
}

struct enclosures {
    struct mail_enclosure *items;
    size_t count;
};

static void add_enclosure(struct enclosures *list, struct mail_enclosure enclosure)
{
    list->items = mem_grow(list->items, list->count, sizeof enclosure);
    list->items[list->count++] = enclosure;
}

/* Empties the list. */
static bool delete_all(const char *state_dir, struct enclosures *list, struct error *error)
{
    while (list->count) {
        size_t room, freed = 0;
        struct spool *spool = spool_open_to_shrink(state_dir, &room, error);
        while (spool && list->count && freed <= room) {
            const struct mail_enclosure *enclosure = &list->items[--list->count];
            struct mail mail;
            freed += 2 * mail_original(spool, &enclosure->message).len + ROW_OCTETS;
            if (mail_find(spool, &enclosure->message, &mail) && mail.list == MAIL_SUBMISSIONS)
                mail_delete(spool, &mail);
            mail_remove_enclosure(spool, enclosure);
        }
        if (!spool || !spool_close(spool, error))
            return false;
    }
    return true;
}

bool submission_index_settle(const char *state_dir, const struct reading_key *key,
                             const struct msgid *post, struct error *error)
{
    struct spool *spool = submission_index_update(state_dir, key, error)
                              ? spool_open_to_read(state_dir, error)
                              : NULL;
    struct enclosures due = {0};
    for (struct mail_enclosure each = {.post = *post};
         spool && mail_next_enclosure(spool, &each) && msgid_equal(&each.post, post);)
        add_enclosure(&due, each);
    bool settled = spool && spool_close(spool, error) && delete_all(state_dir, &due, error);
    free(due.items);
    return settled;
}

/* The last word of a decision's header Action is the submission that it is about. */
static void note_decided(struct map *decided, const struct queued *queued)
{
    struct msgid message;
    for (struct span rest = queued_header(queued, "Action"), word; span_next_word(&rest, &word);)
        if (msgid_parse(word, &message))
            map_add(decided, msgid_span(&message));
}

static bool leave_out_decided(const char *state_dir, struct enclosures *due, struct error *error)
{
    struct outbox_list drafts;
    struct map decided = {0};
    bool listed = outbox_list(state_dir, &drafts, error), all_read = true;
    for (size_t i = 0; listed && i < drafts.count; i++) {
        struct queued queued;
        struct error ignored;
        enum file_status status = outbox_load(state_dir, &drafts.items[i], &queued, &ignored);
        if (status == FILE_READ)
            note_decided(&decided, &queued);
        /* A push has moved it, so what it decides on is not known.  The next run tries again. */
        all_read = all_read && status != FILE_MISSING;
        queued_free(&queued);
    }
    size_t kept = 0;
    for (size_t i = 0; all_read && i < due->count; i++)
        if (!map_get(&decided, msgid_span(&due->items[i].message)))
            due->items[kept++] = due->items[i];
    due->count = kept;
    map_free(&decided, NULL);
    outbox_list_free(&drafts);
    return listed;
}

bool submission_index_drop_approved(const char *state_dir, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    struct enclosures due = {0};
    struct entry entry;
    for (struct mail_enclosure each = {0}; spool && mail_next_enclosure(spool, &each);)
        if (articles_find(spool, &each.post, &entry))
            add_enclosure(&due, each);
    bool done = spool && spool_close(spool, error) &&
                (!due.count ||
                 (leave_out_decided(state_dir, &due, error) && delete_all(state_dir, &due, error)));
    free(due.items);
    return done;
}
