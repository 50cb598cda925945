#include "render/references.h"

#include "render/header.h"
#include "rules/edits.h"

enum {
    FOREIGN_ID_OCTETS = 250, /* RFC 5536 section 3.1.3 */
    TAIL_OCTETS = 1000,      /* more than this would be cut from an overview line anyway */
    CACHED_IDS = 16384,
};

static bool is_foreign_id(struct span word)
{
    if (word.len > FOREIGN_ID_OCTETS)
        return false;
    for (size_t i = 1; i + 1 < word.len; i++)
        if (word.data[i] <= ' ' || word.data[i] > '~' || strchr("<>", word.data[i]))
            return false;
    return span_starts(word, "<") && span_ends(word, ">") && span_has(word, '@') &&
           !header_needs_encoding(word);
}

/* The slot for the ID that text starts with.  An ID is a hash already, so its first letters serve
 * as the index. */
static char *cache_slot(const struct references_cache *cache, const char *text)
{
    const unsigned char *id = (const unsigned char *)text;
    return cache->ids[(((id[1] * 97U + id[2]) * 97U + id[3]) * 97U + id[4]) % CACHED_IDS].text;
}

static void add_word(struct buf *out, struct span word)
{
    if (out->len)
        buf_add_char(out, ' ');
    buf_add(out, word);
}

/* An author may have named several versions of one post. */
static void add_once(struct buf *out, const struct msgid *id)
{
    struct msgid_text text = msgid_format(id);
    if (!memmem(buf_text(out), out->len, text.text, MSGID_LENGTH))
        add_word(out, span_of(text.text));
}

static void add_versions(struct buf *out, struct references_cache *cache, const struct view *view,
                         const struct msgid *id)
{
    struct entry newest = {.id = *id};
    struct msgid first = *id;
    if (view->group &&
        lineage_resolve(view->spool, view->group->index, id, &newest) == STANDING_HELD)
        first = edits_first(view->spool, &newest);
    else
        newest.id = *id;
    if (msgid_equal(&first, id) && msgid_equal(&newest.id, id)) {
        struct msgid_text text = msgid_format(id);
        add_word(out, span_of(memcpy(cache_slot(cache, text.text), text.text, sizeof text.text)));
    } else {
        add_once(out, &first);
        add_once(out, &newest.id);
    }
}

/* Takes one word from *rest.  What is no Message-ID is left out. */
static void add_next(struct buf *out, struct references_cache *cache, const struct view *view,
                     struct span *rest)
{
    struct span word = span_head(*rest, MSGID_LENGTH);
    if (word.len == MSGID_LENGTH && *word.data == '<' &&
        memcmp(cache_slot(cache, word.data), word.data, word.len) == 0 &&
        (rest->len == word.len || rest->data[word.len] == ' ')) {
        *rest = span_skip(*rest, word.len);
        add_word(out, word);
        return;
    }
    struct msgid id;
    span_next_word(rest, &word);
    if (msgid_parse(word, &id))
        add_versions(out, cache, view, &id);
    else if (is_foreign_id(word))
        add_word(out, word);
}

/* Adds the first line of the run that a chat line belongs to.  Only the stored overview row names
 * it, so that row is looked up for a view that was found by its ID. */
static void add_run(struct buf *out, struct references_cache *cache, const struct view *view)
{
    struct overview row = view->row;
    struct buf record = {0};
    if (row.kind != KIND_CHAT || row.references.len || !view->group)
        return;
    if ((row.run.data || !view->loaded ||
         overview_find(view->spool, view->group, row.number, &row, &record)) &&
        row.run.data && row.run.len == MSGID_SIZE && !span_equal(row.run, msgid_span(&row.id))) {
        struct msgid first;
        memcpy(&first, row.run.data, MSGID_SIZE);
        struct msgid_text text = msgid_format(&first);
        add_next(out, cache, view, &(struct span){text.text, MSGID_LENGTH});
    }
    buf_free(&record);
}

void references_add(struct buf *out, struct references_cache *cache, const struct view *view)
{
    if (!cache->ids)
        cache->ids = mem_alloc(CACHED_IDS, sizeof *cache->ids);
    add_run(out, cache, view);
    for (struct span rest = view->row.references, cut; (rest = span_trim(rest)).len;) {
        add_next(out, cache, view, &rest);
        if (rest.len > TAIL_OCTETS) {
            rest = span_skip(rest, rest.len - TAIL_OCTETS);
            span_next_word(&rest, &cut);
        }
    }
    struct entry entry;
    if (!view->row.edited) {
        struct msgid_text own = msgid_format(&view->row.id);
        memcpy(cache_slot(cache, own.text), own.text, sizeof own.text);
    } else if (view->group && articles_find(view->spool, &view->row.id, &entry)) {
        struct msgid first = edits_first(view->spool, &entry);
        if (!msgid_equal(&first, &entry.id))
            add_once(out, &first);
    }
}
