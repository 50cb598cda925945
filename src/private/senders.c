#include "private/senders.h"

#include "base/map.h"
#include "choices/choices.h"
#include "private/mailbox.h"
#include "private/team.h"
#include "spool/file_uses.h"

enum { ROW_OCTETS = 400, ROWS_PER_SESSION = 4096 };

struct sorting {
    const struct reading_key *key;
    const struct key *user;
    struct choices choices;
    struct spool *spool;
    bool has_read_sent;
    struct map written_to; /* the Group IDs of inboxes */
    struct file_use *changed;
    size_t count;
};

static bool has_written_to(struct sorting *sorting, const struct group_id *inbox)
{
    for (struct mail mail = {0};
         !sorting->has_read_sent && mail.number < UINT32_MAX &&
         mail_seek(sorting->spool, MAIL_MESSAGES, mail.number + 1, false, &mail);) {
        struct held sent = {0};
        if ((mail.origin == MAIL_SENT || mail.origin == MAIL_IMPORTED) &&
            mailbox_load(sorting->spool, sorting->key, &mail.id, &sent))
            map_add(&sorting->written_to, sent.article.group);
        articles_release(&sent);
    }
    sorting->has_read_sent = true;
    return map_get(&sorting->written_to, span_of(inbox->text)) != NULL;
}

static enum file_sender judge(struct sorting *sorting, const struct article *letter)
{
    struct fingerprint sender = key_fingerprint(&letter->author);
    struct team team;
    if (!letter->author_key.data)
        return FILE_SENDER_STRANGER;
    if (choices_get(&sorting->choices, CHOICE_IGNORED_KEYS, sender.text))
        return FILE_SENDER_IGNORED;
    if (!team_find(sorting->spool, letter, &team))
        team.inbox = group_id_make("inbox", &letter->author);
    return key_equal(&letter->author, sorting->user) ||
                   choices_get(&sorting->choices, CHOICE_CONTACTS, sender.text) ||
                   has_written_to(sorting, &team.inbox)
               ? FILE_SENDER_KNOWN
               : FILE_SENDER_STRANGER;
}

static bool sort_one(void *context, const struct file_use *use)
{
    struct sorting *sorting = context;
    struct held letter = {0};
    if (use->group == FILE_USE_MAIL &&
        mailbox_load(sorting->spool, sorting->key, &use->article, &letter)) {
        struct file_use sorted = *use;
        sorted.sender = judge(sorting, &letter.article);
        if (sorted.sender != use->sender) {
            sorting->changed = mem_grow(sorting->changed, sorting->count, sizeof sorted);
            sorting->changed[sorting->count++] = sorted;
        }
    }
    articles_release(&letter);
    return true;
}

bool senders_sort(const char *state_dir, const struct key *user, const struct reading_key *key,
                  struct error *error)
{
    struct sorting sorting = {.key = key, .user = user};
    if (choices_load(&sorting.choices, state_dir, error))
        sorting.spool = spool_open_to_read(state_dir, error);
    if (sorting.spool)
        file_uses_walk(sorting.spool, NULL, sort_one, &sorting);
    bool done = sorting.spool && spool_close(sorting.spool, error);
    while (done && sorting.count) {
        size_t rows = sorting.count < ROWS_PER_SESSION ? sorting.count : ROWS_PER_SESSION;
        struct spool *spool = spool_open_to_write(state_dir, rows * ROW_OCTETS, error);
        while (spool && rows--)
            file_uses_update(spool, &sorting.changed[--sorting.count]);
        done = spool && spool_close(spool, error);
    }
    choices_free(&sorting.choices);
    map_free(&sorting.written_to, NULL);
    free(sorting.changed);
    return done;
}
