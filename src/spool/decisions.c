/* Markers that compete with each other have one subject: the pins and unpins of a post, the
 * author's markers on a thread, or the moderators'.  Under it,
 *
 *   RANKED_NAMED     has a row for each marker that another names
 *   RANKED_HEAD      has the rest, newest first, so that the first of them decides
 *
 * RANKED_STANDING has each group's deciding pins.  All three follow from the markers' relations. */
#include "spool/decisions.h"

#include "base/pack.h"
#include "spool/lineage.h"

static struct msgid subject_of(const struct group *group)
{
    return msgid_of(span_of(group->id.text));
}

static struct msgid pin_subject(const struct group *group, const struct msgid *target)
{
    struct packed more = {0};
    packed_add_number(&more, group->index, 4);
    return relations_subject(target, packed_span(&more));
}

enum side { SIDE_AUTHOR, SIDE_MODERATORS, SIDE_COUNT };

static struct msgid thread_subject(const struct entry *root, const struct msgid *first,
                                   enum side side)
{
    struct packed more = {0};
    packed_add_number(&more, root->group, 4);
    packed_add_octets(&more, &root->author, KEY_SIZE);
    packed_add_number(&more, side, 1);
    return relations_subject(first, packed_span(&more));
}

static struct ranked marker_row(enum ranked_kind kind, const struct msgid *subject,
                                const struct marker *marker)
{
    struct ranked row = {kind, *subject, .owner = marker->id};
    packed_add_time(&row.rank, -marker->date);
    packed_add_octets(&row.rank, msgid_format(&marker->id).text, MSGID_LENGTH);
    packed_add_number(&row.value, marker->sets, 1);
    packed_add_octets(&row.value, &marker->target, MSGID_SIZE);
    return row;
}

static struct marker decode(const struct ranked *row)
{
    struct span rank = packed_span(&row->rank), value = packed_span(&row->value);
    struct marker marker = {.id = row->owner, .date = -unpack_time(&rank)};
    marker.sets = unpack_number(&value, 1);
    unpack_octets(&value, &marker.target, MSGID_SIZE);
    return marker;
}

static struct ranked named_row(const struct msgid *subject, const struct msgid *named)
{
    struct ranked row = {.kind = RANKED_NAMED, .subject = *subject};
    packed_add_octets(&row.rank, named, MSGID_SIZE);
    return row;
}

static bool is_named(struct spool *spool, const struct msgid *subject, const struct msgid *id)
{
    struct ranked row = named_row(subject, id);
    return ranked_first(spool, &row);
}

static bool find_deciding(struct spool *spool, const struct msgid *subject, struct marker *marker)
{
    struct ranked row = {.kind = RANKED_HEAD, .subject = *subject};
    if (!ranked_first(spool, &row))
        return false;
    *marker = decode(&row);
    return true;
}

/* replaced has the IDs that the marker names, end to end. */
static void count(struct spool *spool, const struct msgid *subject, const struct marker *marker,
                  struct span replaced)
{
    while (replaced.len) {
        struct marker old = {0};
        struct entry entry;
        unpack_octets(&replaced, &old.id, MSGID_SIZE);
        struct ranked row = named_row(subject, &old.id);
        row.owner = marker->id;
        ranked_put(spool, &row);
        if (articles_find(spool, &old.id, &entry)) {
            old.date = entry.date;
            row = marker_row(RANKED_HEAD, subject, &old);
            ranked_delete(spool, &row);
        }
    }
    struct ranked head = marker_row(RANKED_HEAD, subject, marker);
    if (!is_named(spool, subject, &marker->id))
        ranked_put(spool, &head);
}

bool decisions_find_pin_marker(struct spool *spool, const struct group *group,
                               const struct msgid *target, struct marker *marker)
{
    struct msgid subject = pin_subject(group, target);
    return find_deciding(spool, &subject, marker);
}

bool decisions_find_pin(struct spool *spool, const struct group *group, const struct msgid *target,
                        struct marker *pin)
{
    return decisions_find_pin_marker(spool, group, target, pin) && pin->sets;
}

bool decisions_find_closing(struct spool *spool, const struct entry *root, bool of_moderators,
                            struct marker *marker)
{
    struct lineage lineage = lineage_of(spool, root);
    struct msgid subject =
        thread_subject(root, &lineage.first, of_moderators ? SIDE_MODERATORS : SIDE_AUTHOR);
    return find_deciding(spool, &subject, marker);
}

void decisions_set_standing(struct spool *spool, const struct group *group,
                            const struct marker *pin, bool standing)
{
    struct msgid subject = subject_of(group);
    struct ranked row = marker_row(RANKED_STANDING, &subject, pin);
    (standing ? ranked_put : ranked_delete)(spool, &row);
}

static void count_pin(struct spool *spool, const struct group *group, const struct marker *marker,
                      struct span replaced)
{
    struct msgid subject = pin_subject(group, &marker->target);
    struct marker pin;
    if (decisions_find_pin(spool, group, &marker->target, &pin))
        decisions_set_standing(spool, group, &pin, false);
    count(spool, &subject, marker, replaced);
    if (decisions_find_pin(spool, group, &marker->target, &pin))
        decisions_set_standing(spool, group, &pin, true);
}

static void count_relation(struct spool *spool, struct group *group,
                           const struct relation *relation)
{
    struct span value = buf_span(&relation->value);
    struct marker marker = {.id = relation->owner, .date = relation->date};
    marker.sets = unpack_number(&value, 1);
    unpack_octets(&value, &marker.target, MSGID_SIZE);
    const struct manifest *manifest = groups_manifest(spool, group);
    bool moderates = manifest && manifest_moderated_by(manifest, &relation->author);
    struct entry root;
    if (relation->kind == RELATION_PIN) {
        if (moderates)
            count_pin(spool, group, &marker, value);
    } else if (lineage_resolve(spool, group->index, &marker.target, &root) == STANDING_HELD) {
        struct lineage lineage = lineage_of(spool, &root);
        struct msgid authors = thread_subject(&root, &lineage.first, SIDE_AUTHOR);
        struct msgid moderators = thread_subject(&root, &lineage.first, SIDE_MODERATORS);
        if (key_equal(&relation->author, &root.author))
            count(spool, &authors, &marker, value);
        if (moderates)
            count(spool, &moderators, &marker, value);
    }
}

struct marker decisions_marker_of(const struct article *article, bool sets)
{
    return (struct marker){article->id, msgid_of(article->argument), article->date, sets};
}

void decisions_add(struct spool *spool, struct group *group, enum relation_kind kind,
                   const struct entry *entry, const struct article *article, bool sets)
{
    struct msgid subject = subject_of(group), target = msgid_of(article->argument);
    struct versions replaced = article_versions(article);
    struct relation relation = relations_make(kind, &subject, entry);
    pack_number(&relation.value, sets, 1);
    buf_add(&relation.value, msgid_span(&target));
    pack_octets(&relation.value, replaced.ids, replaced.count * MSGID_SIZE);
    relations_put(spool, &relation);
    count_relation(spool, group, &relation);
    buf_free(&relation.value);
}

bool decisions_exceed(struct spool *spool, const struct group *group, size_t count)
{
    struct msgid subject = subject_of(group);
    return relations_count(spool, RELATION_PIN, &subject, count + 1) +
               relations_count(spool, RELATION_CLOSING, &subject, count + 1) >
           count;
}

static void delete_row(void *context, struct spool *spool, struct ranked *row)
{
    (void)context;
    ranked_delete(spool, row);
}

static void remake(struct spool *spool, struct group *group, enum relation_kind kind)
{
    static const enum ranked_kind derived[] = {RANKED_HEAD, RANKED_NAMED, RANKED_STANDING};
    struct msgid subject = subject_of(group);
    struct relations markers = relations_to(spool, kind, &subject);
    for (size_t i = 0; i < markers.count; i++)
        for (size_t j = 0; j < COUNT_OF(derived); j++)
            ranked_walk_owned(spool, derived[j], &markers.items[i].owner, delete_row, NULL);
    for (size_t i = 0; i < markers.count; i++)
        count_relation(spool, group, &markers.items[i]);
    relations_free(&markers);
}

void decisions_remake(struct spool *spool, struct group *group)
{
    remake(spool, group, RELATION_PIN);
    remake(spool, group, RELATION_CLOSING);
}

bool decisions_is_newer(const struct marker *marker, const struct marker *other)
{
    return marker->date != other->date ? marker->date > other->date
                                       : msgid_compare(&marker->id, &other->id) < 0;
}

bool decisions_would_decide(struct spool *spool, const struct group *group,
                            const struct marker *pin, const struct versions *replaced)
{
    struct ranked row = {.kind = RANKED_HEAD, .subject = pin_subject(group, &pin->target)};
    if (is_named(spool, &row.subject, &pin->id))
        return false;
    bool found = ranked_first(spool, &row);
    while (found && article_versions_have(replaced, &row.owner))
        found = ranked_next(spool, &row, 0);
    struct marker rival = decode(&row);
    return !found || decisions_is_newer(pin, &rival);
}

bool decisions_next_standing(struct spool *spool, const struct group *group, struct ranked *place,
                             struct marker *pin)
{
    bool started = place->rank.len > 0;
    if (!started)
        *place = (struct ranked){.kind = RANKED_STANDING, .subject = subject_of(group)};
    if (!(started ? ranked_next(spool, place, 0) : ranked_first(spool, place)))
        return false;
    *pin = decode(place);
    return true;
}

/* A close does not reach back: what was written before it is not lost by coming after it. */
bool decisions_closed_by(struct spool *spool, const struct entry *root, int64_t date)
{
    struct lineage lineage = lineage_of(spool, root);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct msgid subject = thread_subject(root, &lineage.first, side);
        struct marker marker;
        if (find_deciding(spool, &subject, &marker) && marker.sets && marker.date <= date)
            return true;
    }
    return false;
}

void decisions_carry(struct spool *spool, const struct entry *root, const struct msgid *old_first,
                     const struct msgid *new_first)
{
    for (enum side side = 0; side < SIDE_COUNT && !msgid_equal(old_first, new_first); side++) {
        struct msgid from = thread_subject(root, old_first, side);
        struct msgid to = thread_subject(root, new_first, side);
        struct marker marker;
        if (find_deciding(spool, &from, &marker))
            count(spool, &to, &marker, SPAN(""));
    }
}
