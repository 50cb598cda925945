#include "rules/markers.h"

#include "base/map.h"
#include "base/pack.h"
#include "base/text.h"
#include "rules/rulebook.h"

enum { MAX_NOTE_CHARACTERS = 256 };

void markers_add_value(struct buf *value, const struct article *article)
{
    struct msgid target = msgid_of(article->argument);
    struct versions replaced = article_versions(article);
    pack_number(value, rulebook_find(article)->sets, 1);
    buf_add(value, msgid_span(&target));
    pack_octets(value, replaced.ids, replaced.count * MSGID_SIZE);
}

void markers_add(struct markers *markers, const struct msgid *id, int64_t date, struct span value)
{
    struct marker marker = {.id = *id, .date = date, .sets = unpack_number(&value, 1)};
    unpack_octets(&value, &marker.target, MSGID_SIZE);
    marker.replaced = value;
    markers->items = mem_grow(markers->items, markers->count, sizeof marker);
    markers->items[markers->count++] = marker;
}

int markers_newest_first(const void *a, const void *b)
{
    const struct marker *first = a, *second = b;
    if (first->date != second->date)
        return first->date > second->date ? -1 : 1;
    return msgid_compare(&first->id, &second->id);
}

struct marker markers_deciding(const struct marker *markers, size_t count)
{
    struct map named = {0};
    for (size_t i = 0; i < count; i++)
        for (struct span ids = markers[i].replaced; ids.len; ids = span_skip(ids, MSGID_SIZE))
            map_add(&named, span_head(ids, MSGID_SIZE));
    size_t head = 0;
    while (head < count && map_get(&named, msgid_span(&markers[head].id)))
        head++;
    map_free(&named, NULL);
    return markers[head < count ? head : 0];
}

struct verdict markers_check_argument(const struct trial *trial)
{
    struct span target = trial->article->argument;
    return verdict_require(span_starts(target, "<") && span_ends(target, ">"), REASON_SYNTAX,
                           "its Control header must name a Message-ID");
}

struct verdict markers_check_note(const struct trial *trial)
{
    struct span rest = text_trim(trial->article->body), line;
    size_t note = text_length(rest);
    while (span_next_line(&rest, &line))
        note -= rest.data != NULL; /* CRLF counts as one */
    return verdict_require(note <=
                               (trial->manifest->type == GROUP_CLOSED ? 0 : MAX_NOTE_CHARACTERS),
                           REASON_SYNTAX, "its note is too long for this group");
}

struct verdict markers_check_replaced(const struct trial *trial)
{
    struct versions replaced = article_versions(trial->article);
    struct verdict verdict = article_check_versions(trial->article);
    for (size_t i = 0; i < replaced.count && verdict_ok(verdict); i++) {
        struct held old;
        if (articles_load(trial->spool, &replaced.ids[i], &old) &&
            rulebook_find(&old.article)->check == trial->rules->check)
            verdict =
                verdict_require(old.entry.group == trial->group->index &&
                                    span_equal(old.article.argument, trial->article->argument),
                                REASON_PERMISSION, "it replaces a marker on another post");
        articles_release(&old);
    }
    return verdict;
}
