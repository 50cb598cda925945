/* The claim that renews a registered name of the user's (UN-RFC 0019 section 6.3).  It is a private
 * message to the registrar, but says nothing secret, and so needs no "private on".  The new
 * certificate comes with a pull of the registrar's group. */
#include "draft/kinds.h"

#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "people/own_name.h"
#include "spool/mail.h"

#define SUBJECT "renew "

enum { ANSWER_DAYS = 3 /* after which it is sent again */, ROW_OCTETS = 1024 };

/* The registrar's inbox; absent if its manifest names none. */
static struct span claims_inbox(struct spool *spool, const struct config *config)
{
    const struct manifest *registrar =
        groups_manifest(spool, groups_find(spool, span_of(config->names_group)));
    struct span inbox = registrar ? json_member_span(registrar->json, "claims") : SPAN("");
    return group_id_valid(inbox) ? inbox : span_make(NULL, 0);
}

/* When it was last sent is kept under its subject. */
static bool was_just_sent(struct spool *spool, const char *name)
{
    char *subject = mem_printf(SUBJECT "%s", name);
    int64_t age = clock_now() - mail_value(spool, subject);
    free(subject);
    return age >= 0 && age < ANSWER_DAYS * DAY;
}

static bool renew(struct spool *spool, const struct config *config, const struct key *author,
                  struct buf *text, struct error *error)
{
    (void)error;
    struct certificate ending[NAMES_PER_KEY];
    size_t count = own_name_find_ending(spool, config, author, ending);
    struct span inbox = claims_inbox(spool, config);
    for (size_t i = 0; i < count && inbox.len && !text->len; i++)
        if (!was_just_sent(spool, ending[i].name))
            buf_printf(text,
                       "Newsgroups: %.*s\r\nSubject: " SUBJECT "%s\r\n"
                       "Content-Type: application/json\r\n\r\n"
                       "{\"action\":\"renew\",\"name\":\"%s\",\"v\":1}\r\n",
                       SPAN_ARG(inbox), ending[i].name, ending[i].name);
    return true;
}

/* While the draft waited, the name may have been renewed, or the inbox moved. */
static enum send_result check_still_due(struct sending *sending, struct error *error)
{
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    struct certificate ending[NAMES_PER_KEY];
    size_t count = own_name_find_ending(spool, sending->config, &sending->author->public, ending);
    struct span name = span_skip(article_ours(buf_span(&sending->text)).subject, strlen(SUBJECT));
    struct span inbox = claims_inbox(spool, sending->config);
    bool due = false;
    for (size_t i = 0; i < count; i++)
        due |= span_is(name, ending[i].name);
    if (inbox.len)
        build_set_header(&sending->text, "Newsgroups", inbox);
    return !spool_close(spool, error) ? SEND_STOP : due ? SEND_OK : SEND_NEEDLESS;
}

/* Set aside, it would keep every later renewal from being queued.  So it always waits. */
static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    enum send_result result = check_still_due(sending, error);
    if (result == SEND_OK)
        result = kind_mail.make(sending, raw, error);
    return result == SEND_REFUSE ? SEND_WAIT : result;
}

static enum send_result reconsider(struct sending *sending, struct span answer, struct error *error)
{
    (void)sending, (void)answer, (void)error;
    return SEND_REMAKE_LATER;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct spool *spool = spool_open_to_write(sending->config->state_dir, ROW_OCTETS, error);
    if (!spool)
        return SEND_STOP;
    char *subject = span_dup(article_ours(buf_span(&sending->text)).subject);
    mail_set_value(spool, subject, clock_now());
    free(subject);
    return send_or_stop(spool_close(spool, error));
}

const struct draft_kind kind_renewal = {
    .name = "renewal",
    .label = "renewal of a name",
    .signer = SIGNER_ONE_TIME,
    .goes_apart = true,
    .renew = renew,
    .make = make,
    .reconsider = reconsider,
    .finish = finish,
};

const struct composer composer_renewal = {0};
