#include "draft/sealing.h"

#include "article/build.h"
#include "base/commands.h"
#include "base/encoding.h"
#include "outbox/notices.h"
#include "private/mailbox.h"

#include <sodium.h>

bool sealing_seal(const struct config *config, const struct reading_key *key, struct span text,
                  struct queued *queued, struct error *error)
{
    struct hash digest;
    if (key)
        digest = reading_key_digest(key, text);
    else
        randombytes_buf(&digest, sizeof digest);
    build_add_header(&queued->text, "Newsgroups", article_ours(text).group);
    /* For queued_is_post, which has no key. */
    if (span_is(article_ours(text).message_kind, "post"))
        build_add_header(&queued->text, "Message-Kind", SPAN("post"));
    buf_add_text(&queued->text, "Digest: ");
    encoding_add_base64(&queued->text, &digest, sizeof digest);
    buf_add_text(&queued->text, "\r\n\r\n");
    return reading_key_seal_text(&queued->sealed, text, config->state_dir, error);
}

bool sealing_open(struct buf *text, struct queued *queued, const struct reading_key *key)
{
    struct article draft;
    /* Anyone who can write to the outbox can seal, so the form is checked again. */
    bool opened = reading_key_open_text(text, buf_span(&queued->sealed), key) &&
                  verdict_ok(article_split(buf_span(text), &draft)) && group_id_valid(draft.group);
    if (opened && span_is(queued_header(queued, "Newsgroups"), MAILBOX_GROUP))
        SPAN_COPY(queued->recipient.text, draft.group);
    return opened;
}

static bool open_as(struct buf *text, struct queued *queued, const struct key_pair *author)
{
    struct reading_key *key = reading_key_of(author);
    bool opened = sealing_open(text, queued, key);
    reading_key_free(key);
    return opened;
}

enum send_result sealing_unseal(struct sending *sending, struct error *error)
{
    return open_as(&sending->text, sending->queued, sending->author)
               ? SEND_OK
               : SEND_REFUSED(error, "it is damaged, or was written under another author key");
}

bool sealing_tell_refusal(const char *state_dir, const struct key_pair *author, uint32_t number,
                          struct queued *queued, struct error *error)
{
    struct reading_state reader;
    if (!reading_key_state(state_dir, &reader, error) || !reading_key_require(&reader, error))
        return false;
    struct queued opened = {.note = queued->note};
    struct notice notice =
        notices_of_refusal(number, open_as(&opened.text, queued, author) ? &opened : queued);
    struct spool *spool = spool_open_to_write(state_dir, notice.body.len + ARTICLE_MAX, error);
    if (spool)
        mailbox_add_notice(spool, &reader, &notice);
    notices_release(&notice);
    buf_free(&opened.text);
    return spool && spool_close(spool, error);
}

bool sealing_check_allowed(const struct composition *c, struct error *error)
{
    if (!c->viewer->has_private)
        return error_set(error, EX_DATAERR, "private mail is not on; run: %s private on",
                         commands_ctl());
    return c->viewer->reading_key || !c->from_reader ||
           error_set(error, EX_NOPERM, "log in with AUTHINFO to write in private");
}

bool sealing_check_size(struct composition *c, struct error *error)
{
    enum {
        SENDER_OCTETS = 512,  /* Reply-Inbox, and the sender's key, ripening and signature */
        SLOTS_OCTETS = 1344,  /* a team inbox's, which are the most */
        LINE_OCTETS = 57,     /* in one line of the body, */
        LINE_CHARACTERS = 78, /* which is this long */
    };
    struct article draft = article_ours(buf_span(&c->draft));
    size_t outside = draft.references.len + draft.supersedes.len + draft.blobs.len;
    size_t size = draft.raw.len + c->from_octets + outside;
    size_t room = BUILD_MAX_DRAFT / LINE_CHARACTERS * LINE_OCTETS - SENDER_OCTETS - SLOTS_OCTETS;
    return size <= room ||
           error_set(error, EX_DATAERR,
                     "it is too large by %zu octets; what is encrypted has room for %zu",
                     size - room, room);
}

bool sealing_is_twin(const struct article *opened, const struct article *draft)
{
    return draft->kind == KIND_POST && !draft->supersedes.len &&
           span_equal(opened->group, draft->group) && span_equal(opened->subject, draft->subject) &&
           span_equal(opened->references, draft->references) &&
           span_equal(opened->blobs, draft->blobs) && span_equal(opened->body, draft->body);
}
