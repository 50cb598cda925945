/* History and overview each know an article's number, and its body tells the rest, so either can be
 * made from the other two.  An article whose body is in neither file becomes absent. */
#include "spool/rebuild.h"

#include "base/clock.h"
#include "spool/file_uses.h"
#include "spool/overview.h"
#include "spool/table.h"

/* How long the rows stay whose time to be forgotten is not known. */
enum { MEMORY_DAYS = 365 };

struct restoration {
    struct rebuild *rebuild;
    int64_t now;
    uint64_t *restored; /* the sequence numbers of the bodies, in rising order */
    size_t restored_count;
    struct msgid_list without_row; /* held, but missing from their groups' overviews */
    struct map remade_groups;      /* by Group ID: those whose rows were lost */
};

static void raise_counter(struct spool *spool, enum counter counter, uint64_t value)
{
    if (spool->counters[counter] < value)
        spool->counters[counter] = value;
}

static void copy_entry(void *context, enum table table, struct span key, struct span value)
{
    struct restoration *work = context;
    if (key.len != MSGID_SIZE || !rebuild_go_on(work->rebuild))
        return;
    struct spool *spool = work->rebuild->spool;
    struct entry entry = articles_decode(key, value);
    table_put(spool, table, key, value);
    raise_counter(spool, COUNTER_GROUPS, entry.group);
    raise_counter(spool, COUNTER_SEQUENCE, entry.sequence);
    if (entry.fate != FATE_HELD && !rebuild_has_all(work->rebuild, TABLE_FORGET))
        session_forget_at(spool, work->now + MEMORY_DAYS * DAY, table, key);
}

/* An entry that is made here has no sequence number until its body is found. */
static void copy_overview_row(void *context, enum table table, struct span key, struct span value)
{
    struct restoration *work = context;
    if (!rebuild_go_on(work->rebuild))
        return;
    struct spool *spool = work->rebuild->spool;
    struct entry described = overview_decode_entry(key, value), entry;
    struct span known;
    if (table_get(spool, TABLE_HISTORY, msgid_span(&described.id), &known)) {
        entry = articles_decode(msgid_span(&described.id), known);
    } else {
        entry = described;
        articles_put_entry(spool, &entry);
        raise_counter(spool, COUNTER_GROUPS, entry.group);
        work->rebuild->found_damage = true;
    }
    if (entry.fate == FATE_HELD && entry.group == described.group &&
        entry.number == described.number)
        table_put(spool, table, key, value);
}

/* Calls change on each group, a transaction's worth at a time. */
static void for_each_group(struct restoration *work,
                           void (*change)(struct spool *spool, struct group *group))
{
    for (struct group_id last = {""}; rebuild_go_on(work->rebuild);) {
        struct group *group = groups_next(work->rebuild->spool, last.text);
        if (!group)
            return;
        change(work->rebuild->spool, group);
        last = group->id;
    }
}

static void start_count(struct spool *spool, struct group *group)
{
    raise_counter(spool, COUNTER_GROUPS, group->index);
    group->changed = group->count > 0;
    group->count = 0;
}

/* Without its relations such an article has no effect, which it gets again by being fetched. */
static bool must_come_again(const struct restoration *work, const struct article *article)
{
    if (rebuild_has_all(work->rebuild, TABLE_RELATIONS) || span_is(article->verb, "rmgroup"))
        return false;
    if (article->kind != KIND_MANIFEST)
        return article->kind == KIND_REACTION || article_kind_is_control(article->kind);
    struct verdict verdict;
    struct manifest *manifest = manifest_parse(article, &verdict);
    bool is_vote = manifest && !manifest->has_owner;
    manifest_free(manifest);
    return is_vote;
}

/* Only the current manifest has a number, but key-bound groups give none. */
static void remake_group_state(struct spool *spool, struct group *group, const struct entry *entry,
                               const struct article *article)
{
    if (span_is(article->verb, "rmgroup"))
        groups_mark_removed(group, &entry->id);
    if (article->kind != KIND_MANIFEST || group->removed)
        return;
    struct verdict verdict;
    struct manifest *next = manifest_parse(article, &verdict);
    const struct manifest *current = groups_manifest(spool, group);
    if (next && (entry->number || !current || (next->has_owner && next->serial > current->serial)))
        groups_set_manifest(group, next);
    manifest_free(next);
    groups_trim(spool);
}

static struct group *find_group(struct restoration *work, const struct article *article,
                                uint32_t known_index)
{
    struct group *group = groups_find(work->rebuild->spool, article->group);
    if (group)
        return group;
    group = groups_add(work->rebuild->spool, article->group, work->now);
    group->index = known_index ? known_index : group->index;
    map_add(&work->remade_groups, article->group);
    work->rebuild->found_damage = true;
    return group;
}

/* With no entry and no overview row, its kind must say whether readers were shown it. */
static bool was_shown_unrecorded(const struct restoration *work, const struct group *group,
                                 const struct article *article)
{
    return !rebuild_has_all(work->rebuild, TABLE_OVERVIEW) &&
           (article->kind == KIND_MANIFEST
                ? group->high && msgid_equal(&group->manifest_id, &article->id)
                : article_kind_is_readable(article->kind));
}

static void restore_body(struct restoration *work, uint64_t sequence, struct span raw,
                         bool has_spare)
{
    struct spool *spool = work->rebuild->spool;
    struct article article;
    struct entry old = {0};
    if (!verdict_ok(article_parse(raw, &article)) || must_come_again(work, &article))
        return;
    bool known = articles_find(spool, &article.id, &old);
    struct group *group = find_group(work, &article, old.group);
    if (known && (old.fate != FATE_HELD || old.group != group->index ||
                  (old.sequence && old.sequence != sequence)))
        return;
    struct entry entry = articles_restore(spool, group, &article, sequence, &old);
    if (has_spare)
        articles_keep_spare(spool, &entry, article.raw);
    if (!rebuild_has_all(work->rebuild, TABLE_FILES))
        file_uses_add(spool, group->index, &article);
    if (map_get(&work->remade_groups, article.group))
        remake_group_state(spool, group, &entry, &article);
    if (entry.number ? !overview_recount(spool, group, entry.number)
                     : !known && was_shown_unrecorded(work, group, &article))
        msgid_list_add(&work->without_row, entry.id);
    work->rebuild->found_damage |= !known;
    raise_counter(spool, COUNTER_SEQUENCE, sequence);
    work->restored = mem_grow(work->restored, work->restored_count, sizeof *work->restored);
    work->restored[work->restored_count++] = sequence;
}

static uint64_t next_body(const struct rebuild *rebuild, uint64_t after)
{
    uint64_t in_main = salvage_next_body(rebuild->main, after);
    uint64_t in_spare = salvage_next_body(rebuild->spare, after);
    return in_main && (!in_spare || in_main < in_spare) ? in_main : in_spare;
}

static void restore_bodies(struct restoration *work)
{
    enum { ARTICLES_PER_PROGRESS = 1024 };
    struct rebuild *rebuild = work->rebuild;
    struct buf first = {0}, spare = {0};
    for (uint64_t at = 0; rebuild_go_on(rebuild) && (at = next_body(rebuild, at));) {
        bool in_main = salvage_read_body(rebuild->main, at, &first);
        bool in_spare = salvage_read_body(rebuild->spare, at, &spare);
        /* The hash does not cover empty lines at the end, so the longer copy is the better. */
        const struct buf *whole = in_spare && (!in_main || spare.len > first.len) ? &spare : &first;
        if (in_main || in_spare)
            restore_body(work, at, buf_span(whole), spare.len > 0);
        rebuild->found_damage |= !in_main;
        if (work->restored_count % ARTICLES_PER_PROGRESS == 0)
            log_progress(rebuild->recovery->log, "Recovering", (double)work->restored_count,
                         (double)rebuild->counters[COUNTER_HELD] + 1, -1);
    }
    buf_free(&first);
    buf_free(&spare);
}

static int by_value(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static struct msgid_list find_lost(const struct restoration *work)
{
    struct msgid_list lost = {0};
    struct scan scan = table_scan(work->rebuild->spool, TABLE_HISTORY, SPAN(""));
    while (table_next(&scan)) {
        struct entry entry = articles_decode(scan.key, scan.value);
        if (entry.fate == FATE_HELD &&
            !(work->restored_count && bsearch(&entry.sequence, work->restored, work->restored_count,
                                              sizeof *work->restored, by_value)))
            msgid_list_add(&lost, entry.id);
    }
    return lost;
}

static void drop_lost(struct restoration *work)
{
    struct rebuild *rebuild = work->rebuild;
    struct msgid_list lost = find_lost(work);
    struct map ids_by_index = {0};
    for (struct group *group = groups_next(rebuild->spool, ""); group && lost.count;
         group = groups_next(rebuild->spool, group->id.text))
        *map_slot(&ids_by_index, span_make(&group->index, sizeof group->index)) =
            mem_printf("%s", group->id.text);
    for (size_t i = 0; i < lost.count && rebuild_go_on(rebuild); i++) {
        struct entry entry;
        if (!articles_find(rebuild->spool, &lost.items[i], &entry))
            continue;
        const char *id = map_get(&ids_by_index, span_make(&entry.group, sizeof entry.group));
        struct group unknown = {.index = entry.group};
        struct group *group = id ? groups_find(rebuild->spool, span_of(id)) : NULL;
        articles_note_lost(rebuild->spool, group ? group : &unknown, &entry,
                           work->now + MEMORY_DAYS * DAY);
    }
    uint64_t held = rebuild->counters[COUNTER_HELD];
    uint64_t missing = held > work->restored_count ? held - work->restored_count : 0;
    rebuild->recovery->lost = missing > lost.count ? missing : lost.count;
    rebuild->found_damage |= rebuild->recovery->lost > 0;
    map_free(&ids_by_index, free);
    free(lost.items);
}

static void drop_lost_manifest(struct spool *spool, struct group *group)
{
    struct entry entry;
    if (group->has_manifest &&
        !(articles_find(spool, &group->manifest_id, &entry) && entry.fate == FATE_HELD))
        groups_clear_manifest(group);
}

/* This comes last, since a row may depend on its group's manifest. */
static void add_overview_rows(struct restoration *work)
{
    struct rebuild *rebuild = work->rebuild;
    for (size_t i = 0; i < work->without_row.count && rebuild_go_on(rebuild); i++) {
        struct spool *spool = rebuild->spool;
        struct held held;
        struct group *group = articles_load(spool, &work->without_row.items[i], &held)
                                  ? groups_find(spool, held.article.group)
                                  : NULL;
        if (group && held.entry.number)
            overview_add(spool, group, &held.article, held.entry.date, held.entry.number);
        else if (group)
            articles_show(spool, group, &held.entry.id, work->now);
        articles_release(&held);
        groups_trim(spool);
        rebuild->found_damage = true;
    }
}

void rebuild_articles(struct rebuild *rebuild)
{
    struct restoration work = {rebuild, .now = clock_now()};
    for_each_group(&work, start_count);
    salvage_rows(rebuild->main, TABLE_HISTORY, copy_entry, &work);
    salvage_rows(rebuild->main, TABLE_OVERVIEW, copy_overview_row, &work);
    restore_bodies(&work);
    if (rebuild_go_on(rebuild))
        drop_lost(&work);
    for_each_group(&work, drop_lost_manifest);
    add_overview_rows(&work);
    map_free(&work.remade_groups, NULL);
    free(work.without_row.items);
    free(work.restored);
}
