/* RANKED_LINEAGE has the lineage as its subject and the held article as its owner.  RANKED_VERSION
 * has a replaced version as its subject and the lineage as its owner.
 *
 * Anyone may name any ID in an edit, so a version may be in many lineages, of many groups and
 * authors.  Once it is in those of two, it is contested, and further rows say who was first. */
#include "spool/lineage.h"

#include "base/map.h"
#include "base/pack.h"
#include "spool/ranked.h"
#include "spool/relations.h"
#include "spool/session.h"

/* The first octet of a version's rank, then: */
enum {
    ROW_FIRST_ANYWHERE = 'a', /* earliest edit first.  Value: its group and author */
    ROW_FIRST_IN_GROUP = 'g', /* group, earliest edit first.  Value: the same */
    ROW_REPLACED = 'r',       /* group, author, whether the post is cancelled, latest edit first.
                               * Value: the edit's kind, the version's date */
};
enum { EDITOR_SIZE = 4 + KEY_SIZE, CANCELLED_AT = 1 + EDITOR_SIZE };

static struct ranked version_row(const struct msgid *version, uint8_t sort, uint32_t group)
{
    struct ranked row = {RANKED_VERSION, *version, .rank = {1, {sort}}};
    if (group)
        packed_add_number(&row.rank, group, 4);
    return row;
}

static struct ranked author_row(const struct msgid *version, uint32_t group,
                                const struct key *author)
{
    struct ranked row = version_row(version, ROW_REPLACED, group);
    packed_add_octets(&row.rank, author, KEY_SIZE);
    return row;
}

/* The start of the rank of those rows whose posts are not cancelled. */
static struct ranked live_row(const struct msgid *version, uint32_t group, const struct key *author)
{
    struct ranked row = author_row(version, group, author);
    packed_add_number(&row.rank, false, 1);
    return row;
}

/* The group and the author of the edit that made a row of any sort. */
static struct span editor_in(const struct ranked *row)
{
    return row->rank.octets[0] == ROW_REPLACED ? span_make(row->rank.octets + 1, EDITOR_SIZE)
                                               : packed_span(&row->value);
}

static struct lineage decode(const struct ranked *row)
{
    struct span value = packed_span(&row->value);
    struct lineage lineage = {.id = row->subject};
    unpack_octets(&value, &lineage.first, MSGID_SIZE);
    lineage.first_date = unpack_time(&value);
    lineage.size = (uint32_t)unpack_number(&value, 4);
    return lineage;
}

static void note_lineage(void *lineage, struct spool *spool, struct ranked *row)
{
    (void)spool;
    *(struct lineage *)lineage = decode(row);
}

struct lineage lineage_of(struct spool *spool, const struct entry *holder)
{
    struct lineage lineage = {.first = holder->id, .first_date = holder->date};
    ranked_walk_owned(spool, RANKED_LINEAGE, &holder->id, note_lineage, &lineage);
    return lineage;
}

/* Finds the RANKED_LINEAGE row. */
static bool find_latest(struct spool *spool, const struct msgid *version, uint32_t group,
                        const struct key *author, struct ranked *held_by)
{
    struct ranked row = live_row(version, group, author);
    if (!ranked_first(spool, &row))
        return false;
    *held_by = (struct ranked){.kind = RANKED_LINEAGE, .subject = row.owner};
    return ranked_first(spool, held_by);
}

bool lineage_containing(struct spool *spool, const struct msgid *version, uint32_t group,
                        const struct key *author, struct lineage *lineage)
{
    struct ranked held_by;
    if (!find_latest(spool, version, group, author, &held_by))
        return false;
    *lineage = decode(&held_by);
    return true;
}

/* Of a post that we never saw, the first to edit it is taken for its author: a node refuses anyone
 * else's edit for as long as it holds the post.  Sets *group if that is 0. */
static bool find_first_editor(struct spool *spool, const struct msgid *version, uint32_t *group,
                              struct key *author)
{
    struct ranked any = {.kind = RANKED_VERSION, .subject = *version};
    if (!ranked_first(spool, &any))
        return false;
    struct ranked row = any;
    if (*group) {
        bool contested = any.rank.octets[0] != ROW_REPLACED;
        row = version_row(version, contested ? ROW_FIRST_IN_GROUP : ROW_REPLACED, *group);
        if (!ranked_first(spool, &row))
            return false;
    }
    struct span value = editor_in(&row);
    *group = (uint32_t)unpack_number(&value, 4);
    unpack_octets(&value, author, KEY_SIZE);
    return true;
}

enum standing lineage_resolve(struct spool *spool, uint32_t group, const struct msgid *id,
                              struct entry *current)
{
    struct key author;
    bool seen = articles_find(spool, id, current);
    if (seen && current->fate == FATE_HELD)
        return STANDING_HELD;
    if (seen) {
        author = current->author;
        group = group ? group : current->group;
    } else if (!find_first_editor(spool, id, &group, &author)) {
        return STANDING_UNKNOWN;
    }
    struct ranked held_by;
    if (find_latest(spool, id, group, &author, &held_by) &&
        articles_find(spool, &held_by.owner, current))
        return STANDING_HELD;
    return seen ? STANDING_GONE : STANDING_UNKNOWN;
}

bool lineage_has_replaced(struct spool *spool, const struct entry *version)
{
    struct ranked row = author_row(&version->id, version->group, &version->author);
    size_t shared = row.rank.len;
    for (bool found = ranked_first(spool, &row); found; found = ranked_next(spool, &row, shared))
        if (article_kind_may_equal((enum article_kind)row.value.octets[0], version->kind))
            return true;
    return false;
}

struct version_list {
    struct version {
        struct msgid id;
        int64_t date;
    } * items;
    size_t count;
    struct map listed;
};

static void note_version(void *context, struct spool *spool, struct ranked *row)
{
    (void)spool;
    struct version_list *list = context;
    if (row->rank.octets[0] != ROW_REPLACED || !map_add(&list->listed, msgid_span(&row->subject)))
        return;
    struct span date = span_skip(packed_span(&row->value), 1);
    list->items = mem_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (struct version){row->subject, unpack_time(&date)};
}

static int newest_first(const void *a, const void *b)
{
    const struct version *first = a, *second = b;
    return (first->date < second->date) - (first->date > second->date);
}

void lineage_list(struct spool *spool, const struct lineage *lineage, struct msgid_list *ids)
{
    struct version_list list = {0};
    if (lineage->size)
        ranked_walk_owned(spool, RANKED_VERSION, &lineage->id, note_version, &list);
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, newest_first);
    for (size_t i = 0; i < list.count; i++)
        msgid_list_add(ids, list.items[i].id);
    map_free(&list.listed, NULL);
    free(list.items);
}

static struct ranked holder_row(const struct lineage *lineage, const struct entry *holder)
{
    struct ranked row = {RANKED_LINEAGE, lineage->id, .owner = holder->id};
    packed_add_octets(&row.value, &lineage->first, MSGID_SIZE);
    packed_add_time(&row.value,
                    lineage->first_date < holder->date ? lineage->first_date : holder->date);
    packed_add_number(&row.value, lineage->size, 4);
    return row;
}

struct lineage lineage_detach(struct spool *spool, const struct entry *holder)
{
    struct lineage lineage = lineage_of(spool, holder);
    struct ranked row = holder_row(&lineage, holder);
    if (lineage.size)
        ranked_delete(spool, &row);
    return lineage;
}

void lineage_attach(struct spool *spool, const struct lineage *lineage, const struct entry *holder)
{
    struct ranked row = holder_row(lineage, holder);
    if (lineage->size)
        ranked_put(spool, &row);
}

static void move_version(void *lineage, struct spool *spool, struct ranked *row)
{
    ranked_delete(spool, row);
    row->owner = ((const struct lineage *)lineage)->id;
    ranked_put(spool, row);
}

void lineage_merge(struct spool *spool, struct lineage *into, struct lineage other)
{
    /* Moving the smaller means that a row moves only when its lineage at least doubles. */
    struct lineage smaller = other;
    if (other.size > into->size) {
        smaller = *into;
        *into = other;
    }
    if (smaller.size)
        ranked_walk_owned(spool, RANKED_VERSION, &smaller.id, move_version, into);
    into->size += smaller.size;
    if (smaller.first_date < into->first_date)
        into->first_date = smaller.first_date;
}

/* Adds the two rows that say when the edit came that made this ROW_REPLACED. */
static void put_arrival(struct spool *spool, const struct ranked *replaced)
{
    struct span editor = editor_in(replaced), group = editor;
    struct span later = span_skip(packed_span(&replaced->rank), CANCELLED_AT + 1);
    uint64_t sequence = ~unpack_number(&later, SEQUENCE_WIDTH);
    struct ranked rows[] = {
        version_row(&replaced->subject, ROW_FIRST_ANYWHERE, 0),
        version_row(&replaced->subject, ROW_FIRST_IN_GROUP, (uint32_t)unpack_number(&group, 4))};
    for (struct ranked *row = rows; row < rows + COUNT_OF(rows); row++) {
        row->owner = replaced->owner;
        packed_add_number(&row->rank, sequence, SEQUENCE_WIDTH);
        packed_add_octets(&row->value, editor.data, editor.len);
        ranked_put(spool, row);
    }
}

static void put_replaced(struct spool *spool, const struct ranked *row)
{
    struct ranked other = {.kind = RANKED_VERSION, .subject = row->subject};
    bool any = ranked_first(spool, &other);
    bool was_contested = any && other.rank.octets[0] != ROW_REPLACED;
    bool contests = any && !was_contested && !span_equal(editor_in(&other), editor_in(row));
    if (contests)
        put_arrival(spool, &other);
    if (contests || was_contested)
        put_arrival(spool, row);
    ranked_put(spool, row);
}

void lineage_add(struct spool *spool, struct lineage *lineage, const struct msgid *version,
                 int64_t date, const struct entry *edit)
{
    if (!lineage->size)
        lineage->id = relations_subject(&edit->id, SPAN("lineage"));
    if (date < lineage->first_date)
        lineage->first_date = date;
    /* An edit names the versions that the one before it named, and those have their rows. */
    struct ranked latest = live_row(version, edit->group, &edit->author);
    struct ranked before = latest;
    if (ranked_first(spool, &before) && msgid_equal(&before.owner, &lineage->id))
        return;
    lineage->size++;
    latest.owner = lineage->id;
    packed_add_number(&latest.rank, ~edit->sequence, SEQUENCE_WIDTH);
    packed_add_number(&latest.value, edit->kind, 1);
    packed_add_time(&latest.value, date);
    put_replaced(spool, &latest);
}

static void end_version(void *context, struct spool *spool, struct ranked *row)
{
    (void)context;
    if (row->rank.octets[0] != ROW_REPLACED || row->rank.octets[CANCELLED_AT])
        return;
    ranked_delete(spool, row);
    row->rank.octets[CANCELLED_AT] = true;
    ranked_put(spool, row);
}

void lineage_end(struct spool *spool, const struct lineage *lineage)
{
    if (lineage->size)
        ranked_walk_owned(spool, RANKED_VERSION, &lineage->id, end_version, NULL);
}

struct msgid lineage_thread_of(struct spool *spool, const struct article *article)
{
    struct span named = article_root(article);
    struct msgid root = named.len ? msgid_of(named) : article_first_version(article);
    struct entry current;
    return lineage_resolve(spool, 0, &root, &current) == STANDING_HELD
               ? lineage_of(spool, &current).first
               : root;
}
