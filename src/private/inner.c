#include "private/inner.h"

#include "article/build.h"
#include "article/canonical.h"
#include "base/text.h"

#define PURPOSE "UNSEENET-INBOX-SENDER-1"

bool inner_parse(struct span text, struct article *inner)
{
    return text.len <= ARTICLE_MAX && text_is_utf8(text) && verdict_ok(article_split(text, inner));
}

static void add_line(struct buf *out, struct span name, struct span value)
{
    buf_printf(out, "%.*s: ", SPAN_ARG(name));
    buf_add(out, value);
    buf_add(out, SPAN("\r\n"));
}

void inner_add(struct buf *inner, const struct article *draft, struct span name,
               bool thread_outside)
{
    build_add_header(inner, "From", text_trim(name));
    for (struct span head = draft->head, header, value;
         article_next_header(&head, &header, &value);) {
        bool of_thread =
            span_is_nocase(header, "References") || span_is_nocase(header, "Supersedes");
        if (!span_is_nocase(header, "Newsgroups") && !span_is_nocase(header, "Blobs") &&
            !(of_thread && thread_outside))
            add_line(inner, header, value);
    }
    buf_add(inner, SPAN("\r\n"));
    buf_add(inner, draft->body);
}

/* What the sender signs: where it goes, under which key, and all of it but the signature. */
static void add_signed_text(struct buf *out, struct span inbox, struct span one_time,
                            const struct article *inner)
{
    struct buf head = {0};
    for (struct span rest = inner->head, name, value; article_next_header(&rest, &name, &value);)
        if (!span_is_nocase(name, "Sender-Signature"))
            add_line(&head, name, value);
    buf_add(out, inbox);
    buf_add_char(out, '\0');
    buf_add(out, one_time);
    buf_add_char(out, '\0');
    canonical_add(out, &(struct article){.head = buf_span(&head), .body = inner->body});
    buf_free(&head);
}

void inner_sign(struct buf *inner, const char *inbox, const struct key *one_time,
                const struct key_pair *sender)
{
    struct buf text = {0};
    build_set_header(inner, "Sender-Key", span_of(key_format(&sender->public).text));
    struct article view = article_ours(buf_span(inner));
    add_signed_text(&text, span_of(inbox), span_of(key_format(one_time).text), &view);
    struct signature signature = key_sign(sender, PURPOSE, buf_span(&text));
    buf_truncate(&text, 0);
    key_add_signature(&text, &signature);
    build_set_header(inner, "Sender-Signature", buf_span(&text));
    buf_free(&text);
}

enum inner_sender inner_verify(const struct article *inner, const struct article *outer,
                               struct key *sender)
{
    struct span claimed = article_header(inner, "Sender-Key");
    struct signature signature;
    if (!claimed.data)
        return INNER_ANONYMOUS;
    if (!key_parse(claimed, sender) ||
        !key_parse_signature(article_header(inner, "Sender-Signature"), &signature))
        return INNER_FORGED;
    struct buf text = {0};
    add_signed_text(&text, outer->group, outer->author_key, inner);
    bool holds = key_verify(sender, PURPOSE, buf_span(&text), &signature);
    buf_free(&text);
    return holds ? INNER_SIGNED : INNER_FORGED;
}
