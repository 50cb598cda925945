#include "draft/sending.h"

#include "article/build.h"
#include "base/clock.h"
#include "people/own_name.h"
#include "spool/articles.h"

/* Whether the very same article was withdrawn, or is an earlier chat line.  A post that we hold
 * already needs no new Date: it is there, as the user wants. */
static bool is_used_up(struct spool *spool, struct span raw)
{
    struct article article;
    struct entry same;
    return verdict_ok(article_parse(raw, &article)) && articles_find(spool, &article.id, &same) &&
           (same.fate != FATE_HELD || same.kind == KIND_CHAT);
}

/* Adds the draft, with the user's certificate if that is due and there is room for it. */
static void add_with_certificate(struct buf *text, struct spool *spool,
                                 const struct sending *sending, const struct article *draft)
{
    struct buf value = {0};
    buf_add(text, draft->raw);
    own_name_add_header(&value, spool, sending->config, &sending->author->public, draft);
    size_t octets = text->len + value.len + sizeof CERTIFICATE_HEADER + strlen(sending->name);
    if (value.len && octets < BUILD_MAX_SUBMISSION - draft->subject.len)
        build_set_header(text, CERTIFICATE_HEADER, buf_span(&value));
    buf_free(&value);
}

enum send_result sending_sign(const struct sending *sending, struct span text, struct buf *raw,
                              struct error *error)
{
    enum { MOST_STEPS_AHEAD = 3 }; /* nodes allow an hour */
    struct article draft;
    struct verdict verdict = article_split(text, &draft);
    if (!verdict_ok(verdict))
        return SEND_REFUSED(error, "%s", verdict.detail);
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    struct buf whole = {0};
    add_with_certificate(&whole, spool, sending, &draft);
    for (int step = 0; !raw->len && step <= MOST_STEPS_AHEAD; step++) {
        build_sign(raw, buf_span(&whole),
                   draft.control.len || draft.encrypted.len ? NULL : sending->name,
                   sending->now + step * CLOCK_COARSE_STEP, sending->author);
        if (is_used_up(spool, buf_span(raw)))
            buf_free(raw);
    }
    buf_free(&whole);
    if (!spool_close(spool, error)) {
        buf_free(raw);
        return SEND_STOP;
    }
    return raw->len ? SEND_OK
                    : SEND_WAITING(error, "the very same has just gone out; try in ten minutes");
}
