#include "outbox/notices.h"

#include "article/article.h"
#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/pack.h"
#include "base/stored.h"
#include "base/text.h"
#include "outbox/outbox.h"
#include "spool/numbers.h"

#include <inttypes.h>
#include <stdio.h>

#define REFUSAL_KEY "refused "

enum { KEPT_NOTICES = 1000, ROW_OCTETS = 4096 };

void notices_release(struct notice *notice)
{
    buf_free(&notice->key);
    buf_free(&notice->subject);
    buf_free(&notice->body);
    buf_free(&notice->details);
}

/* A public notice's ID follows from its number, and a private refusal's from its draft's. */
static struct msgid numbered_id(const char *kind, uint32_t number)
{
    char *name = mem_printf("%s:%" PRIu32, kind, number);
    struct msgid id = msgid_of(span_of(name));
    free(name);
    return id;
}

struct notice notices_of_refusal(uint32_t draft, const struct queued *queued)
{
    struct notice notice = {.id = numbered_id(REFUSAL_KEY, draft), .date = queued->noted};
    buf_printf(&notice.key, REFUSAL_KEY "%" PRIu32, draft);
    buf_add_text(&notice.subject, "Not posted: ");
    queued_add_title(&notice.subject, queued);
    buf_printf(&notice.body,
               "Draft %" PRIu32 " was refused: %s\n\n"
               "To send it again:  %s queue retry %" PRIu32 "\n"
               "To discard it:     %s queue drop %" PRIu32 "\n\n",
               draft, buf_text(&queued->note), commands_ctl(), draft, commands_ctl(), draft);
    queued_add_source(&notice.body, buf_span(&queued->text));
    return notice;
}

struct notice notices_of_submission(const struct queued *queued)
{
    struct notice notice = {0};
    struct article post = {0};
    if (!verdict_ok(article_split(buf_span(&queued->article), &post)))
        post = (struct article){0};
    json_t *details = json_pack("{so so ss}", "group", json_clean_string(post.group), "subject",
                                json_clean_string(text_trim(post.subject)), "inboxes",
                                buf_text(&queued->inboxes));
    stored_add_json(&notice.details, details);
    json_decref(details);
    buf_printf(&notice.key, "submitted %.*s", SPAN_ARG(post.message_id));
    buf_add_text(&notice.subject, "Sent to the moderators: ");
    queued_add_title(&notice.subject, queued);
    buf_printf(&notice.body,
               "Your post to %.*s\n"
               "was sent to its moderators.  An approval gets a notice of its own here.\n"
               "A moderator who turns it down may say why by private mail, which you get\n"
               "after \"%s private on\", or may say nothing.  This is what you wrote:\n\n",
               SPAN_ARG(post.group), commands_ctl());
    queued_add_source(&notice.body, buf_span(&queued->text));
    return notice;
}

void notices_add_article(struct buf *out, const struct notice *notice, const struct msgid *id)
{
    struct buf subject = {0};
    text_add_line(&subject, buf_span(&notice->subject));
    buf_printf(out, "Message-ID: %s\r\nDate: %s\r\n", msgid_format(id).text,
               clock_format_header(notice->date ? notice->date : clock_now()).text);
    build_add_header(out, "Subject", buf_span(&subject));
    buf_add_text(out, "\r\n");
    text_add_lines(out, buf_span(&notice->body), "\r\n");
    buf_free(&subject);
}

/* The name under which the spool remembers the number of the public notice with this tag. */
struct index_name {
    char text[32];
};

static struct index_name index_name(uint64_t tag)
{
    struct index_name name;
    snprintf(name.text, sizeof name.text, "notice %" PRIu64, tag);
    return name;
}

/* A public notice's "original" is its tag, its key, a NUL, and its details. */
static bool previous(struct spool *spool, struct mail *at, struct span *key, struct span *details)
{
    if (at->number == 1 || !mail_seek(spool, MAIL_NOTICES, at->number - 1, true, at))
        return false;
    *key = SPAN("");
    *details = span_skip(mail_original(spool, &at->id), sizeof(uint64_t));
    span_next_field(details, '\0', key);
    return true;
}

bool notices_previous(struct spool *spool, struct mail *at, struct span *details)
{
    struct span key;
    return previous(spool, at, &key, details);
}

static void forget(struct spool *spool, struct mail mail)
{
    struct span original = mail_original(spool, &mail.id);
    mail_set_value(spool, index_name(unpack_number(&original, sizeof(uint64_t))).text, 0);
    mail_forget(spool, &mail);
}

static void forget_oldest(struct spool *spool)
{
    struct span key, details;
    size_t count = 0;
    for (struct mail at = {0}; previous(spool, &at, &key, &details);)
        if (!span_starts(key, REFUSAL_KEY) && ++count > KEPT_NOTICES)
            forget(spool, at);
}

void notices_add(struct spool *spool, const struct notice *notice)
{
    struct span key = buf_span(&notice->key);
    uint64_t tag = key.len ? outbox_tag(key) : notice->tag;
    if (mail_value(spool, index_name(tag).text))
        return;
    uint32_t number =
        notice->number ? notice->number : numbers_next(spool, mail_list_high(spool, MAIL_NOTICES));
    struct msgid id = numbered_id(NOTICES_GROUP, number);
    struct buf text = {0}, original = {0};
    notices_add_article(&text, notice, &id);
    pack_number(&original, tag, sizeof tag);
    buf_add(&original, key);
    buf_add_char(&original, '\0');
    buf_add(&original, buf_span(&notice->details));
    struct mail mail = mail_add(spool, &id, MAIL_NOTICE, buf_span(&original),
                                notice->date ? notice->date : clock_now());
    mail.number = number;
    mail_set_opened(spool, &mail, MAIL_NOTICES, buf_span(&text));
    mail_set_value(spool, index_name(tag).text, number);
    if (!span_starts(key, REFUSAL_KEY) && mail_list_count(spool, MAIL_NOTICES) > KEPT_NOTICES)
        forget_oldest(spool);
    buf_free(&text);
    buf_free(&original);
}

void notices_withdraw(struct spool *spool, const char *start)
{
    struct span key, details;
    for (struct mail at = {0}; previous(spool, &at, &key, &details);)
        if (span_starts(key, start))
            forget(spool, at);
}

bool notices_tell(const char *state_dir, struct notice notice, struct error *error)
{
    struct spool *spool = spool_open_to_write(state_dir, notice.body.len + ROW_OCTETS, error);
    if (spool)
        notices_add(spool, &notice);
    notices_release(&notice);
    return spool && spool_close(spool, error);
}

static bool find_refusal(struct spool *spool, uint32_t draft, struct mail *mail)
{
    char *key = mem_printf(REFUSAL_KEY "%" PRIu32, draft);
    uint32_t number = (uint32_t)mail_value(spool, index_name(outbox_tag(span_of(key))).text);
    struct msgid id = number ? numbered_id(NOTICES_GROUP, number) : numbered_id(REFUSAL_KEY, draft);
    free(key);
    return mail_find(spool, &id, mail) && mail->state != MAIL_DELETED;
}

bool notices_withdraw_refusal(const char *state_dir, uint32_t draft, struct error *error)
{
    struct mail mail;
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool held = spool && find_refusal(spool, draft, &mail);
    if (!spool || !spool_close(spool, error))
        return false;
    if (!held)
        return true;
    size_t room;
    spool = spool_open_to_shrink(state_dir, &room, error);
    held = spool && find_refusal(spool, draft, &mail);
    if (held && mail.list == MAIL_NOTICES)
        forget(spool, mail);
    else if (held) /* a Maildir gives up a private message only if it is marked as deleted */
        mail_delete(spool, &mail);
    return spool && spool_close(spool, error);
}
