#include "article/build.h"

#include "article/canonical.h"
#include "base/clock.h"
#include "base/text.h"
#include "crypto/postage.h"

void build_add_header(struct buf *head, const char *name, struct span value)
{
    buf_printf(head, "%s: ", name);
    text_add_line(head, value);
    buf_add_text(head, "\r\n");
}

void build_set_header(struct buf *raw, const char *name, struct span value)
{
    struct span all = buf_span(raw), from = all, rest = all, line = {0}, found;
    for (; span_next_line(&rest, &line) && line.len; from = rest)
        if (span_next_field(&line, ':', &found) && span_is_nocase(found, name))
            break;
    bool replaces = !span_starts(from, "\r\n");
    struct buf changed = {0};
    buf_add(&changed, span_head(all, all.len - from.len));
    if (value.data)
        build_add_header(&changed, name, value);
    buf_add(&changed, replaces ? rest : from);
    buf_free(raw);
    *raw = changed;
}

static void add_canonical(struct buf *out, struct span raw)
{
    struct article article = article_ours(raw);
    canonical_add(out, &article);
}

static struct hash digest_of(struct span raw)
{
    struct buf canonical = {0};
    add_canonical(&canonical, raw);
    struct hash digest = hash_of(buf_span(&canonical));
    buf_free(&canonical);
    return digest;
}

void build_sign(struct buf *raw, struct span draft, const char *name, int64_t time,
                const struct key_pair *author)
{
    struct span newsgroups;
    span_next_line(&draft, &newsgroups);
    buf_printf(raw, "Unseenet-Version: 1\r\n%.*s\r\nDate: %s\r\n", SPAN_ARG(newsgroups),
               clock_format_header(clock_coarse(time)).text);
    if (name)
        build_add_header(raw, "From", span_of(name));
    buf_add(raw, draft);
    build_set_header(raw, "Author-Key", span_of(key_format(&author->public).text));

    struct buf canonical = {0}, value = {0};
    add_canonical(&canonical, buf_span(raw));
    struct signature signature = key_sign(author, CANONICAL_PURPOSE, buf_span(&canonical));
    struct msgid id = canonical_id(buf_span(&canonical), &signature);
    key_add_signature(&value, &signature);
    build_set_header(raw, "Signature", buf_span(&value));
    build_stamp(raw, 0);
    build_set_header(raw, "Message-ID", span_of(msgid_format(&id).text));
    buf_free(&canonical);
    buf_free(&value);
}

int build_postage(struct span raw)
{
    struct hash digest = digest_of(raw);
    return postage_worth(article_ours(raw).stamp, &digest);
}

void build_stamp(struct buf *raw, int bits)
{
    struct hash digest = digest_of(buf_span(raw));
    struct buf stamp = {0};
    postage_mint(&stamp, &digest, bits);
    build_set_header(raw, "Proof-Of-Work", buf_span(&stamp));
    buf_free(&stamp);
}
