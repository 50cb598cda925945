#include "private/pointer.h"

#include "base/clock.h"
#include "spool/mail.h"

#include <sodium.h>

#define HEADER "Points-To"

void pointer_add(struct spool *spool, const struct reading_key *key, const struct article *post)
{
    struct msgid id;
    struct buf text = {0}, encrypted = {0};
    randombytes_buf(&id, sizeof id);
    buf_printf(&text, "Message-ID: %s\r\nDate: %s\r\nSubject: A reply in %.*s\r\n",
               msgid_format(&id).text, clock_format_header(post->date).text, SPAN_ARG(post->group));
    buf_printf(&text, HEADER ": %.*s\r\n\r\n%.*s\r\n", SPAN_ARG(post->message_id),
               SPAN_ARG(post->message_id));
    reading_key_encrypt(&encrypted, buf_span(&text), key);
    struct mail mail = mail_add(spool, &id, MAIL_NOTICE, SPAN(""), clock_now());
    mail_set_opened(spool, &mail, MAIL_MESSAGES, buf_span(&encrypted));
    buf_free(&text);
    buf_free(&encrypted);
}

/* Whatever has come from the network names an inbox as its group. */
bool pointer_read(const struct article *message, struct msgid *post)
{
    return !message->group.data && msgid_parse(article_header(message, HEADER), post);
}
