#include "private/plain.h"

#include "article/date.h"
#include "base/clock.h"

static void add_line(struct buf *out, struct span name, struct span value)
{
    if (!value.data)
        return;
    buf_add(out, name);
    buf_add(out, SPAN(": "));
    buf_add(out, value);
    buf_add(out, SPAN("\r\n"));
}

/* Whether a header of the inner article could pass for something that has been checked. */
static bool is_reserved(struct span name)
{
    static const char *const names[] = {
        "Message-ID", "Newsgroups", "Date",         "Author-Key",       "From",
        "References", "Supersedes", "Blobs",        "Control",          "Encrypted",
        "Sender-Key", "Signature",  "Key-Ripening", "Sender-Signature", "Approved-By",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is_nocase(name, names[i]))
            return true;
    return false;
}

void plain_add(struct buf *out, const struct article *outer, const struct article *inner,
               const struct key *author)
{
    /* In an inbox only a reaction names its target inside, and nothing is an edit. */
    bool is_mail = !span_starts(outer->encrypted, "xchacha20poly1305");
    const struct article *thread = is_mail && inner->kind == KIND_REACTION ? inner : outer;
    add_line(out, SPAN("Message-ID"), span_of(msgid_format(&outer->id).text));
    add_line(out, SPAN("Newsgroups"), outer->group);
    add_line(out, SPAN("Date"), span_of(clock_format_header(outer->date).text));
    if (author) {
        add_line(out, SPAN("Author-Key"), span_of(key_format(author).text));
        add_line(out, SPAN("From"), inner->from);
    }
    add_line(out, SPAN("References"), thread->references);
    if (!is_mail || thread == inner)
        add_line(out, SPAN("Supersedes"), thread->supersedes);
    add_line(out, SPAN("Blobs"), outer->blobs);
    for (struct span head = inner->head, name, value; article_next_header(&head, &name, &value);)
        if (!is_reserved(name) && (author || !span_is_nocase(name, "Name-Certificate")))
            add_line(out, name, value);
    buf_add(out, SPAN("\r\n"));
    buf_add(out, inner->body);
}

bool plain_parse(struct span text, struct article *article)
{
    if (!verdict_ok(article_split(text, article)) ||
        !msgid_parse(article->message_id, &article->id))
        return false;
    article->dated = date_parse(article->date_text, &article->date);
    return !article->author_key.data || key_parse(article->author_key, &article->author);
}

bool plain_open(struct held *held, struct span stored, const struct reading_key *key)
{
    struct buf text = {0};
    struct article article;
    if (!reading_key_open(&text, stored, key) || !plain_parse(buf_span(&text), &article)) {
        buf_free(&text);
        return false;
    }
    buf_free(&held->raw);
    held->raw = text;
    held->article = article;
    held->entry.id = article.id;
    held->entry.kind = article.kind;
    held->entry.author = article.author;
    held->entry.date = article.date;
    return true;
}

bool plain_has_type(const struct article *article, const char *type)
{
    struct span rest = article_header(article, "Content-Type"), found;
    return span_next_field(&rest, ';', &found) && span_is_nocase(span_trim(found), type);
}
