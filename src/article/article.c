#include "article/article.h"

#include "article/date.h"
#include "base/text.h"

#include <assert.h>
#include <string.h>

#define FIELD(name, member)                                                                        \
    {                                                                                              \
        name, sizeof(name) - 1, offsetof(struct article, member)                                   \
    }

static const struct {
    const char *name;
    size_t len, offset;
} fields[] = {
    FIELD("Unseenet-Version", version),
    FIELD("Message-ID", message_id),
    FIELD("Newsgroups", group),
    FIELD("Date", date_text),
    FIELD("Author-Key", author_key),
    FIELD("Signature", signature),
    FIELD("Proof-Of-Work", stamp),
    FIELD("Key-Ripening", ripening),
    FIELD("From", from),
    FIELD("Subject", subject),
    FIELD("References", references),
    FIELD("Supersedes", supersedes),
    FIELD("Control", control),
    FIELD("Encrypted", encrypted),
    FIELD("Message-Kind", message_kind),
    FIELD("Blobs", blobs),
    FIELD("Tags", tags),
    FIELD("Content-Language", language),
    FIELD("Share-Of", share_of),
    FIELD("Share-Group", share_group),
    FIELD("Reaction", reaction),
    FIELD("Comment-Days", comment_days),
    FIELD("Page", page),
};

static struct verdict malformed(const char *detail)
{
    return verdict_refuse(REASON_SYNTAX, detail);
}

bool article_next_header(struct span *head, struct span *name, struct span *value)
{
    if (!span_next_line(head, value))
        return false;
    span_next_field(value, ':', name);
    *value = text_trim(*value);
    return true;
}

struct span article_header(const struct article *article, const char *name)
{
    for (struct span head = article->head, found, value;
         article_next_header(&head, &found, &value);)
        if (span_is_nocase(found, name))
            return value;
    return span_make(NULL, 0);
}

static bool is_header_name(struct span name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.data[i];
        if (c != '-' && (c < '0' || c > '9') && ((c | 0x20) < 'a' || (c | 0x20) > 'z'))
            return false;
    }
    return name.len > 0;
}

static bool is_transport(struct span name)
{
    return span_is_nocase(name, "Path") || span_is_nocase(name, "Xref");
}

static int by_name(const void *a, const void *b)
{
    return span_compare_nocase(*(const struct span *)a, *(const struct span *)b);
}

static bool has_repeats(struct span *names, size_t count)
{
    if (count > 1)
        qsort(names, count, sizeof *names, by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&names[i - 1], &names[i]) == 0)
            return true;
    return false;
}

static void note_field(struct article *article, struct span name, struct span value)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (name.len == fields[i].len && span_is_nocase(name, fields[i].name))
            memcpy((char *)article + fields[i].offset, &value, sizeof value);
}

static struct verdict read_headers(struct article *article)
{
    struct span *names = NULL, head = article->head, name, value;
    size_t count = 0;
    const char *fault = NULL;
    while (!fault && article_next_header(&head, &name, &value)) {
        if (!value.data || !is_header_name(name))
            fault = "a header line is folded or malformed";
        else if (is_transport(name))
            fault = "it has a Path or Xref header";
        note_field(article, name, value);
        names = mem_grow(names, count, sizeof *names);
        names[count++] = name;
    }
    if (!fault && has_repeats(names, count))
        fault = "a header is given twice";
    free(names);
    return fault ? malformed(fault) : VERDICT_OK;
}

static void classify(struct article *article)
{
    struct span words = article->control;
    if (text_next_word(&words, &article->verb)) {
        article->argument = text_trim(words);
        article->kind = span_is(article->control, "manifest") ? KIND_MANIFEST : KIND_CONTROL;
    } else if (article->encrypted.data) {
        article->kind = KIND_ENCRYPTED;
    } else {
        article->kind = article_kind_stated(article->message_kind);
    }
}

struct verdict article_split(struct span raw, struct article *article)
{
    *article = (struct article){.raw = raw, .head = span_head(raw, 0)};
    struct span rest = raw, line;
    for (;;) {
        if (!span_next_line(&rest, &line))
            return malformed("no empty line ends its headers");
        if (!line.len)
            break;
        article->head.len = raw.len - rest.len;
    }
    article->body = rest;
    struct verdict verdict = read_headers(article);
    classify(article);
    return verdict;
}

static struct verdict check_required(const struct article *article)
{
    if (!span_is(article->version, "1"))
        return malformed("its Unseenet-Version is not 1");
    if (!article->message_id.data || !article->group.data || !article->date_text.data ||
        !article->author_key.data || !article->signature.data || !article->stamp.data)
        return malformed("a required header is missing");
    if (article->encrypted.data && (article->from.data || article->subject.data))
        return malformed("it is encrypted but has From or Subject outside");
    if (!article->encrypted.data && !article->verb.len &&
        (!article->from.data || !article->subject.data))
        return malformed("From or Subject is missing");
    if (span_has(article->group, ' ') || span_has(article->group, ','))
        return malformed("it names more than one group");
    return VERDICT_OK;
}

/* Reads the date, the ID and the author.  Says whether the last two are well-formed. */
static bool read_identity(struct article *article)
{
    article->dated = date_parse(article->date_text, &article->date);
    bool named = msgid_parse(article->message_id, &article->id);
    return key_parse(article->author_key, &article->author) && named;
}

struct article article_ours(struct span raw)
{
    struct article article;
    struct verdict verdict = article_split(raw, &article);
    assert(verdict_ok(verdict));
    read_identity(&article);
    return article;
}

struct verdict article_parse(struct span raw, struct article *article)
{
    *article = (struct article){.raw = raw};
    if (raw.len > ARTICLE_MAX)
        return verdict_refuse(REASON_SIZE, "it is larger than 65,536 octets");
    if (!text_is_utf8(raw))
        return malformed("it is not UTF-8");
    struct verdict verdict = article_split(raw, article);
    if (verdict_ok(verdict))
        verdict = check_required(article);
    if (!verdict_ok(verdict))
        return verdict;
    return verdict_require(read_identity(article), REASON_SIGNATURE,
                           "its Message-ID or Author-Key is malformed");
}

void article_strip_transport(struct buf *raw)
{
    struct span rest = buf_span(raw), from = rest, line, name;
    size_t kept = 0;
    for (; span_next_line(&rest, &line) && line.len; from = rest) {
        span_next_field(&line, ':', &name);
        if (!line.data || !is_transport(name)) {
            memmove(raw->data + kept, from.data, from.len - rest.len);
            kept += from.len - rest.len;
        }
    }
    if (from.len)
        memmove(raw->data + kept, from.data, from.len);
    buf_truncate(raw, kept + from.len);
}

struct span article_root(const struct article *article)
{
    struct span rest = article->references, first;
    text_next_word(&rest, &first);
    return first;
}

struct span article_parent(const struct article *article)
{
    struct span last = SPAN("");
    for (struct span rest = article->references, word; text_next_word(&rest, &word);)
        last = word;
    return last;
}

bool article_versions_have(const struct versions *versions, const struct msgid *id)
{
    for (size_t i = 0; i < versions->count; i++)
        if (msgid_equal(&versions->ids[i], id))
            return true;
    return false;
}

struct versions article_versions(const struct article *article)
{
    struct versions versions;
    versions.count = 0;
    for (struct span rest = article->supersedes, word; text_next_word(&rest, &word);) {
        struct msgid id = msgid_of(word);
        if (word.len <= 2 || !span_starts(word, "<") || !span_ends(word, ">") ||
            versions.count == ARTICLE_MAX_VERSIONS || article_versions_have(&versions, &id))
            return (struct versions){0};
        versions.ids[versions.count++] = id;
    }
    return versions;
}

struct verdict article_check_versions(const struct article *article)
{
    return verdict_require(!article->supersedes.data || article_versions(article).count,
                           REASON_SYNTAX, "Supersedes is not 1 to 32 different Message-IDs");
}

struct msgid article_first_version(const struct article *article)
{
    struct versions versions = article_versions(article);
    bool edits = versions.count && !article_kind_is_control(article->kind);
    return edits ? versions.ids[versions.count - 1] : article->id;
}
