#include "nntp/rnews.h"

#include "base/limits.h"

#include <string.h>

#define MARK "#! rnews "
#define BYTE_ORDER_MARK "\uFEFF"

/* The longest size line, and the most white space that is looked past for one. */
enum { SIZE_LINE_OCTETS = 256 };

void rnews_add(struct buf *out, struct span article)
{
    buf_printf(out, MARK "%zu\n", article.len);
    buf_add(out, article);
}

void rnews_reader_add(struct rnews_reader *reader, struct span octets)
{
    buf_consume(&reader->input, reader->start);
    reader->start = 0;
    buf_add(&reader->input, octets);
    reader->ended = !octets.len;
}

void rnews_reader_free(struct rnews_reader *reader)
{
    buf_free(&reader->input);
    *reader = (struct rnews_reader){0};
}

static struct span unread(const struct rnews_reader *reader)
{
    return span_skip(buf_span(&reader->input), reader->start);
}

static void take(struct rnews_reader *reader, size_t len)
{
    reader->start += len;
    reader->offset += len;
}

static bool must_wait_for(const struct rnews_reader *reader, size_t len)
{
    return !reader->ended && unread(reader).len < len;
}

static struct span past_blanks(struct span text)
{
    while (span_eat(&text, "\n") || span_eat(&text, "\r") || span_eat(&text, " ") ||
           span_eat(&text, "\t") || span_eat(&text, BYTE_ORDER_MARK))
        continue;
    return text;
}

static const char *find_size_line(struct span text)
{
    const char *found = memmem(text.data, text.len, "\n" MARK, sizeof MARK);
    return found ? found + 1 : NULL;
}

/* False if more input is needed to find where the next article starts. */
static bool skip_to_size_line(struct rnews_reader *reader)
{
    struct span rest = unread(reader);
    if (reader->skipping) {
        const char *next = find_size_line(rest);
        size_t kept = reader->ended ? 0 : span_head(rest, sizeof MARK).len;
        take(reader, next ? (size_t)(next - rest.data) : rest.len - kept);
        reader->skipping = !next;
    } else {
        take(reader, rest.len - past_blanks(rest).len);
    }
    return !must_wait_for(reader, SIZE_LINE_OCTETS);
}

static bool take_size_line(struct span *rest, uint64_t *size)
{
    struct span head = span_head(*rest, SIZE_LINE_OCTETS), after = head, line, digits;
    bool valid = span_next_line(&after, &line) && span_eat(&line, MARK) &&
                 span_next_word(&line, &digits) && span_to_number(digits, UINT64_MAX, size);
    *rest = span_skip(*rest, head.len - after.len);
    return valid;
}

static bool ends_article(struct span text, size_t len)
{
    struct span after = past_blanks(span_head(span_skip(text, len), SIZE_LINE_OCTETS));
    return len <= text.len && (!after.len || span_starts(after, MARK));
}

/* The length in text of an article that had this size when its lines ended in `ending` octets. */
static size_t length_by_lines(struct span text, size_t size, size_t ending)
{
    struct span rest = text, line;
    size_t counted = 0;
    while (counted < size && span_next_line(&rest, &line))
        counted += line.len + ending;
    return counted == size ? text.len - rest.len : SIZE_MAX;
}

/* SIZE_MAX if the size fits in no way. */
static size_t article_length(struct span text, size_t size)
{
    if (ends_article(text, size) && span_ends(span_head(text, size), "\n"))
        return size;
    for (size_t ending = 1; ending <= 2; ending++) {
        size_t len = length_by_lines(text, size, ending);
        if (ends_article(text, len))
            return len;
    }
    /* Then it is what follows that may be at fault. */
    return size <= text.len && !find_size_line(span_head(text, size + strlen(MARK))) ? size
                                                                                     : SIZE_MAX;
}

static enum rnews_status fault(struct rnews_reader *reader, enum rnews_status status)
{
    reader->skipping = true;
    return status;
}

enum rnews_status rnews_read(struct rnews_reader *reader, struct buf *out)
{
    if (!skip_to_size_line(reader))
        return RNEWS_MORE;
    struct span rest = unread(reader), line;
    uint64_t size;
    reader->found = reader->offset;
    if (!rest.len)
        return RNEWS_END;
    if (!take_size_line(&rest, &size))
        return fault(reader, RNEWS_NO_SIZE);
    if (size > LIMIT_BATCH_ARTICLE_OCTETS)
        return fault(reader, RNEWS_TOO_LARGE);
    if (must_wait_for(reader, 2 * ((size_t)size + SIZE_LINE_OCTETS)))
        return RNEWS_MORE;
    size_t len = article_length(rest, (size_t)size);
    if (len == SIZE_MAX)
        return fault(reader, RNEWS_WRONG_SIZE);
    take(reader, unread(reader).len - rest.len + len);
    for (rest.len = len; span_next_line(&rest, &line); buf_add_text(out, "\r\n"))
        buf_add(out, line);
    return RNEWS_ARTICLE;
}
