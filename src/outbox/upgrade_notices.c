/* Up to format 2, the public notices were in the outbox.  A file events/NUMBER-TAG was one, and so
 * was a draft refused/DRAFT-NUMBER.  They keep their numbers. */
#include "spool/upgrade.h"

#include "article/json.h"
#include "base/file.h"
#include "outbox/notices.h"
#include "outbox/record.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

enum { NOTICES_AT_A_TIME = 32 };

struct old_notice {
    uint64_t number, other; /* the event's tag, or the draft's number */
    bool is_event;
};

struct old_notices {
    struct old_notice *items;
    size_t count;
};

static struct path outbox_path(const struct spool *spool, const char *name)
{
    const char *path = spool->folder.path;
    return path_make("%.*s/outbox/%s", (int)(strrchr(path, '/') - path), path, name);
}

static struct path path_of(const struct spool *spool, const struct old_notice *old)
{
    struct path name = old->is_event
                           ? path_make("events/%" PRIu64 "-%" PRIu64, old->number, old->other)
                           : path_make("refused/%" PRIu64 "-%" PRIu64, old->other, old->number);
    return outbox_path(spool, name.text);
}

static void list(struct spool *spool, bool is_event, struct old_notices *found)
{
    struct path path = outbox_path(spool, is_event ? "events" : "refused");
    DIR *folder = opendir(path.text);
    for (const struct dirent *file; folder && (errno = 0, file = readdir(folder));) {
        struct span second = span_of(file->d_name), first;
        struct old_notice old = {.is_event = is_event};
        if (span_next_field(&second, '-', &first) &&
            span_to_number(is_event ? first : second, INT32_MAX, &old.number) &&
            span_to_number(is_event ? second : first, UINT64_MAX, &old.other)) {
            found->items = mem_grow(found->items, found->count, sizeof old);
            found->items[found->count++] = old;
        }
    }
    if (errno && errno != ENOENT)
        error_system(&spool->error, EX_IOERR, "cannot list %s", path.text);
    if (folder)
        closedir(folder);
}

/* NULL if the file is missing or damaged, or if the session has failed. */
static json_t *read_record(struct spool *spool, struct path path)
{
    json_t *record;
    struct error error;
    if (stored_read(path.text, &record_format, &record, &error) == STORED_FAILED)
        spool->error = error;
    return record;
}

static void take(struct spool *spool, const struct old_notice *old)
{
    json_t *record = read_record(spool, path_of(spool, old));
    struct queued queued = {0};
    struct notice notice = {0};
    if (record && old->is_event) {
        notice.tag = old->other;
        notice.date = json_integer_value(json_object_get(record, "date"));
        buf_add(&notice.subject, json_member_span(record, "subject"));
        buf_add(&notice.body, json_member_span(record, "body"));
        if (json_is_object(json_object_get(record, "submission")))
            stored_add_json(&notice.details, json_object_get(record, "submission"));
    } else if (record && queued_from_json(record, &queued)) {
        notice = notices_of_refusal((uint32_t)old->other, &queued);
    }
    notice.number = (uint32_t)old->number;
    if (notice.subject.len)
        notices_add(spool, &notice);
    mail_raise_high(spool, MAIL_NOTICES, (uint32_t)old->number);
    notices_release(&notice);
    queued_free(&queued);
    json_decref(record);
}

static int by_number(const void *a, const void *b)
{
    const struct old_notice *first = a, *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

bool upgrade_take_notices(struct spool *spool, struct buf *position)
{
    (void)position; /* the list's highest number tells how far it has come */
    struct old_notices found = {0};
    size_t taken = 0;
    list(spool, true, &found);
    list(spool, false, &found);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, by_number);
    for (size_t i = 0; i < found.count && taken < NOTICES_AT_A_TIME && spool_ok(spool); i++)
        if (found.items[i].number > mail_list_high(spool, MAIL_NOTICES)) {
            take(spool, &found.items[i]);
            taken++;
        }
    free(found.items);
    json_t *numbers = taken ? NULL : read_record(spool, outbox_path(spool, "numbers"));
    mail_raise_high(spool, MAIL_NOTICES,
                    (uint32_t)json_integer_value(json_object_get(numbers, "notice")));
    json_decref(numbers);
    return taken > 0;
}
