#include "spool/overview.h"

#include "base/pack.h"
#include "base/text.h"
#include "spool/table.h"

enum { EXCERPT_CHARACTERS = 80 };

bool overview_is_markdown(struct span content_type)
{
    struct span type = {0};
    span_next_field(&content_type, ';', &type);
    return span_is_nocase(span_trim(type), "text/markdown");
}

struct span overview_excerpt(struct span text)
{
    return text_head(text_trim(text), EXCERPT_CHARACTERS);
}

/* Whether a header adds a footer to the text. */
static bool has_telling_header(const struct article *article)
{
    for (struct span head = article->head, name, value; article_next_header(&head, &name, &value);)
        if (span_is_nocase(name, "Origin-Network") || span_is_nocase(name, "Origin-Date") ||
            span_is_nocase(name, "Link-Card"))
            return true;
    return false;
}

struct overview overview_of(const struct article *article)
{
    struct overview row = {.id = article->id,
                           .kind = article->kind,
                           .author = article->author,
                           .date = article->date,
                           .edited = article->supersedes.len > 0,
                           .body_octets = (uint32_t)article->body.len,
                           .from = article->from,
                           .subject = article->subject,
                           .references = article->references,
                           .tags = article->tags,
                           .language = article->language};
    row.needs_body = article->kind == KIND_MANIFEST || article->share_of.data ||
                     article->blobs.data || has_telling_header(article);
    if (!row.needs_body)
        row.outline = article->outline;
    row.needs_body |= !text_is_clean_lines(article->body) ||
                      overview_is_markdown(article_header(article, "Content-Type"));
    for (struct span rest = article->body, line; span_next_line(&rest, &line); row.body_lines++)
        row.needs_body |= line.len > OVERVIEW_LONGEST_LINE;
    if (!article->subject.len && article->kind != KIND_MANIFEST)
        row.excerpt = overview_excerpt(article->body);
    return row;
}

static struct span row_key(struct spool *spool, const struct group *group, uint64_t number)
{
    struct buf *key = table_key(spool);
    pack_number(key, group->index, 4);
    pack_number(key, number, 4);
    return buf_span(key);
}

void overview_pack(struct buf *record, const struct overview *row)
{
    buf_add(record, msgid_span(&row->id));
    pack_number(record, row->kind, 1);
    pack_octets(record, &row->author, KEY_SIZE);
    pack_time(record, row->date);
    pack_time(record, row->arrived);
    pack_number(record, row->edited, 1);
    pack_number(record, row->body_octets, 2);
    pack_number(record, row->body_lines, 2);
    pack_text(record, row->from);
    pack_text(record, row->subject);
    pack_text(record, row->references);
    pack_text(record, row->tags);
    pack_text(record, row->excerpt);
    pack_text(record, row->language);
    pack_number(record, row->needs_body, 1);
    pack_text(record, row->run);
    pack_text(record, row->outline);
}

static void put(struct spool *spool, const struct group *group, struct overview row)
{
    struct buf *record = table_value(spool);
    overview_pack(record, &row);
    table_put(spool, TABLE_OVERVIEW, row_key(spool, group, row.number), buf_span(record));
}

struct run_search {
    struct msgid *first;
    bool found;
    bool for_edit; /* the row that is visited is the version that is being replaced */
    unsigned steps;
};

static bool may_be_in_run(const struct overview *row)
{
    return row->kind == KIND_CHAT && !row->references.len;
}

/* An edit or a new manifest comes last in its group, but says nothing new in the chat. */
static bool look_for_run(void *context, const struct overview *row)
{
    enum { MOST_STEPS = 32 };
    struct run_search *search = context;
    if (!search->for_edit && (row->edited || row->kind == KIND_MANIFEST))
        return ++search->steps < MOST_STEPS;
    search->found = may_be_in_run(row) && (row->run.len || !search->for_edit);
    *search->first = row->id;
    if (row->run.len == MSGID_SIZE)
        memcpy(search->first, row->run.data, MSGID_SIZE);
    return false;
}

/* Sets row->run, which then points to *first. */
static void join_run(struct spool *spool, struct group *group, const struct article *article,
                     struct overview *row, struct msgid *first)
{
    if (!may_be_in_run(row) || group_id_named(article->group, "feed"))
        return;
    const struct manifest *manifest = groups_manifest(spool, group);
    if (manifest && span_is(manifest->view, "feed"))
        return;
    struct run_search search = {first, .for_edit = row->edited};
    struct entry before = {.number = row->number - 1};
    struct versions replaced = article_versions(article);
    if (row->edited && !(replaced.count && articles_find(spool, &replaced.ids[0], &before) &&
                         before.group == group->index))
        return;
    overview_walk_back(spool, group, before.number, look_for_run, &search);
    if (search.found)
        row->run = msgid_span(first);
}

static void account_for(struct group *group, uint32_t number, bool has_row)
{
    group->high = number > group->high ? number : group->high;
    group->count += has_row;
    group->changed = true;
}

bool overview_recount(struct spool *spool, struct group *group, uint32_t number)
{
    bool has_row = table_has(spool, TABLE_OVERVIEW, row_key(spool, group, number));
    account_for(group, number, has_row);
    return has_row;
}

void overview_add(struct spool *spool, struct group *group, const struct article *article,
                  int64_t now, uint32_t number)
{
    struct overview row = overview_of(article);
    row.number = number;
    row.arrived = now;
    struct msgid first;
    join_run(spool, group, article, &row, &first);
    put(spool, group, row);
    account_for(group, number, true);
}

void overview_remove(struct spool *spool, struct group *group, uint32_t number)
{
    if (!table_delete(spool, TABLE_OVERVIEW, row_key(spool, group, number)))
        session_damaged(spool, "an article is missing from its group's overview");
    group->count--;
    group->changed = true;
}

struct overview overview_unpack(struct span record, uint32_t number)
{
    struct overview row;
    row.number = number;
    unpack_octets(&record, &row.id, MSGID_SIZE);
    row.kind = (enum article_kind)unpack_number(&record, 1);
    unpack_octets(&record, &row.author, KEY_SIZE);
    row.date = unpack_time(&record);
    row.arrived = unpack_time(&record);
    row.edited = unpack_number(&record, 1);
    row.body_octets = (uint32_t)unpack_number(&record, 2);
    row.body_lines = (uint32_t)unpack_number(&record, 2);
    row.from = unpack_text(&record);
    row.subject = unpack_text(&record);
    row.references = unpack_text(&record);
    row.tags = unpack_text(&record);
    row.excerpt = unpack_text(&record);
    row.language = unpack_text(&record);
    row.needs_body = unpack_number(&record, 1);
    row.run = unpack_text(&record);
    row.outline = unpack_text(&record);
    return row;
}

struct entry overview_decode_entry(struct span key, struct span record)
{
    uint32_t group = (uint32_t)unpack_number(&key, 4);
    struct overview row = overview_unpack(record, (uint32_t)unpack_number(&key, 4));
    return (struct entry){row.id, FATE_HELD, row.kind, row.author, row.date, group, row.number, 0};
}

bool overview_find(struct spool *spool, const struct group *group, uint32_t number,
                   struct overview *row, struct buf *record)
{
    struct span key = row_key(spool, group, number), stored;
    if (!table_get(spool, TABLE_OVERVIEW, key, &stored))
        return false;
    buf_truncate(record, 0);
    buf_add(record, stored);
    *row = overview_unpack(buf_span(record), number);
    return true;
}

static bool take_run(void *first, const struct overview *row)
{
    if (row->kind == KIND_ENCRYPTED && row->run.len == MSGID_SIZE)
        memcpy(first, row->run.data, MSGID_SIZE);
    return false;
}

void overview_join_private_run(struct spool *spool, const struct group *group)
{
    struct buf record = {0};
    struct overview row;
    if (overview_find(spool, group, group->high, &row, &record)) {
        struct msgid first = row.id;
        overview_walk_back(spool, group, row.number - 1, take_run, &first);
        row.run = msgid_span(&first);
        put(spool, group, row);
    }
    buf_free(&record);
}

void overview_renew(struct spool *spool, const struct held *held)
{
    struct group *group = groups_find(spool, held->article.group);
    struct overview row = overview_of(&held->article);
    struct span record;
    row.number = held->entry.number;
    if (!group || !table_get(spool, TABLE_OVERVIEW, row_key(spool, group, row.number), &record))
        return;
    struct overview old = overview_unpack(record, row.number);
    row.arrived = old.arrived;
    bool was_in_run = old.run.len > 0;
    struct msgid first;
    join_run(spool, group, &held->article, &row, &first);
    groups_trim(spool);
    if (row.needs_body != old.needs_body || was_in_run != (row.run.len > 0))
        put(spool, group, row);
}

static void walk(struct scan scan, bool (*step)(struct scan *), overview_visitor *visit,
                 void *context)
{
    while (step(&scan)) {
        struct overview row = overview_unpack(scan.value, (uint32_t)unpack_number(&scan.key, 4));
        if (!visit(context, &row))
            break;
    }
    table_end(&scan);
}

void overview_walk(struct spool *spool, const struct group *group, uint32_t from,
                   overview_visitor *visit, void *context)
{
    walk(table_scan_from(spool, TABLE_OVERVIEW, row_key(spool, group, from), 4), table_next, visit,
         context);
}

void overview_walk_back(struct spool *spool, const struct group *group, uint32_t from,
                        overview_visitor *visit, void *context)
{
    uint64_t above = (from < group->high ? from : group->high) + UINT64_C(1);
    walk(table_scan_from(spool, TABLE_OVERVIEW, row_key(spool, group, above), 4), table_previous,
         visit, context);
}

bool overview_load(struct spool *spool, const struct overview *row, struct held *held)
{
    if (!articles_load(spool, &row->id, held))
        overview_require_held(spool, row);
    return spool_ok(spool);
}

void overview_require_held(struct spool *spool, const struct overview *row)
{
    struct entry entry;
    if (!articles_find(spool, &row->id, &entry) || entry.fate != FATE_HELD)
        session_damaged(spool, "an overview names an article that is not held");
}

static bool note_number(void *number, const struct overview *row)
{
    *(uint32_t *)number = row->number;
    return false;
}

uint32_t overview_low(struct spool *spool, const struct group *group)
{
    uint32_t low = group->high + 1;
    overview_walk(spool, group, 0, note_number, &low);
    return low;
}
