#include "draft/letter.h"

#include "article/attachment.h"
#include "article/build.h"
#include "base/clock.h"
#include "draft/sealing.h"
#include "draft/store.h"
#include "files/enclose.h"
#include "private/mailbox.h"

/* Each array has a place for each recipient. */
struct letter {
    struct composition *c;
    struct buf texts[LIMIT_RECIPIENTS];
    struct outbox_item refused[LIMIT_RECIPIENTS]; /* an earlier draft of it; its number may be 0 */
    bool was_sent[LIMIT_RECIPIENTS];
    bool is_resent; /* the user sends it again because a draft was refused */
};

/* Only the first recipient can be the other party of the thread, whose IDs nodes see. */
static bool write_texts(struct letter *letter, struct own_hold *hold, struct error *error)
{
    const struct composition *c = letter->c;
    buf_add(letter->texts, buf_span(&c->draft));
    for (size_t i = 1; i < c->inbox_count; i++) {
        struct buf *text = &letter->texts[i];
        buf_add(text, buf_span(&c->draft));
        build_set_header(text, "Newsgroups", span_of(c->inboxes[i].text));
        build_set_header(text, "References", span_make(NULL, 0));
        addressees_set(text, &c->addressees);
        if (!enclose_files(text, buf_span(&c->draft), c->viewer->reading_key, hold,
                           c->config->state_dir, error))
            return false;
    }
    return true;
}

/* Files are encrypted anew each day, so those of an older message can be told only by size. */
static bool is_same_but_for_keys(const struct article *old, const struct article *draft)
{
    struct attachments had = {0}, has = {0};
    struct article bare = *old;
    bare.blobs = draft->blobs;
    bool same = sealing_is_twin(&bare, draft) && verdict_ok(attachment_parse(old, &had)) &&
                verdict_ok(attachment_parse(draft, &has)) && had.file_count == has.file_count;
    for (size_t i = 0; same && i < has.file_count; i++)
        same = had.files[i].size == has.files[i].size;
    return same;
}

/* The recipient for whom old says the same; inbox_count if there is none. */
static size_t find_twin(const struct letter *letter, const struct article *old,
                        bool (*is_same)(const struct article *, const struct article *))
{
    size_t i = 0;
    while (i < letter->c->inbox_count && !span_is(old->group, letter->c->inboxes[i].text))
        i++;
    if (i == letter->c->inbox_count)
        return i;
    struct article draft = article_ours(buf_span(&letter->texts[i]));
    return is_same(old, &draft) ? i : letter->c->inbox_count;
}

static void note_refused(struct letter *letter, const struct outbox_item *item)
{
    const struct composition *c = letter->c;
    struct queued queued;
    struct buf text = {0};
    struct error reported_by_push;
    if (outbox_load(c->config->state_dir, item, &queued, &reported_by_push) == FILE_READ &&
        kinds_of(&queued) == c->kind && sealing_open(&text, &queued, c->viewer->reading_key)) {
        struct article old = article_ours(buf_span(&text));
        size_t i = find_twin(letter, &old, is_same_but_for_keys);
        if (i < c->inbox_count) {
            letter->refused[i] = *item;
            letter->is_resent = true;
        }
    }
    buf_free(&text);
    queued_free(&queued);
}

/* What a program writes may be the same every day, and is new each time. */
static bool find_refused(struct letter *letter, struct error *error)
{
    if (letter->c->post->is_automatic)
        return true;
    struct outbox_list list;
    bool listed = outbox_list(letter->c->config->state_dir, &list, error);
    for (size_t i = 0; listed && i < list.count; i++)
        if (list.items[i].place == OUTBOX_REFUSED)
            note_refused(letter, &list.items[i]);
    outbox_list_free(&list);
    return listed;
}

/* A reader that missed our answer posts again, and the first draft may have gone out by then.  So
 * the last hour counts.  For a message that is resent, any time does. */
static bool find_sent(struct letter *letter, struct error *error)
{
    const struct composition *c = letter->c;
    struct spool *spool = spool_open_to_read(c->config->state_dir, error);
    for (struct mail mail = {.number = UINT32_MAX};
         spool && mail_seek(spool, MAIL_MESSAGES, mail.number - 1, true, &mail) &&
         (letter->is_resent || mail.arrived > clock_now() - HOUR);) {
        struct held sent = {0};
        if (mail.origin == MAIL_SENT &&
            mailbox_load(spool, c->viewer->reading_key, &mail.id, &sent)) {
            size_t i = find_twin(letter, &sent.article,
                                 letter->is_resent ? is_same_but_for_keys : sealing_is_twin);
            if (i < c->inbox_count && !letter->refused[i].number)
                letter->was_sent[i] = true;
        }
        articles_release(&sent);
    }
    return spool && spool_close(spool, error);
}

static bool store_unsent(struct letter *letter, size_t first, uint32_t *number, struct error *error)
{
    struct composition *c = letter->c;
    struct span unsent[LIMIT_RECIPIENTS];
    size_t count = 0;
    for (size_t i = first; i < c->inbox_count; i++)
        if (!letter->was_sent[i])
            unsent[count++] = buf_span(&letter->texts[i]);
    if (!count)
        return first || error_set(error, EX_DATAERR, "you have just sent the very same");
    if (first + count < c->inbox_count)
        compose_remark(c, "those who have it already do not get it again");
    return store_all(c->config, c->kind, c->viewer->reading_key, unsent, count, number, error);
}

/* Else "queue retry" would send a second copy.  The message is queued, so a failure is not told. */
static void drop_refused(const struct letter *letter)
{
    struct error ignored;
    for (size_t i = 0; i < letter->c->inbox_count; i++)
        if (letter->refused[i].number)
            (void)!outbox_withdraw(letter->c->config->state_dir, &letter->refused[i], &ignored);
}

bool letter_store(struct composition *c, struct own_hold *hold, struct outbox_item *replaced,
                  uint32_t *number, struct error *error)
{
    struct letter letter = {.c = c};
    const struct reading_key *key = c->viewer->reading_key;
    uint32_t other;
    bool stored = write_texts(&letter, hold, error);
    if (replaced)
        stored = stored && store_unsent(&letter, 1, &other, error) &&
                 store_guarded(c->config, c->kind, key, buf_span(letter.texts), SPAN(""), replaced,
                               number, error);
    else
        stored = stored && (!key || (find_refused(&letter, error) && find_sent(&letter, error))) &&
                 store_unsent(&letter, 0, number, error);
    if (stored)
        drop_refused(&letter);
    for (size_t i = 0; i < c->inbox_count; i++)
        buf_free(&letter.texts[i]);
    return stored;
}
