/* local.notices, whose list the outbox keeps. */
#include "render/local.h"

static const struct notices *notices_of(struct local_reader *reader)
{
    struct error error;
    if (!reader->has_notices &&
        !notices_list(reader->viewer->state_dir, &reader->notices, &error)) {
        notices_free(&reader->notices);
        reader->error = error;
    }
    reader->has_notices = true;
    return &reader->notices;
}

/* How many notices have a number below this one. */
static size_t count_below(const struct notices *notices, uint64_t number)
{
    size_t low = 0, high = notices->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (notices_number(&notices->items[middle]) < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct local_ref ref_to(const struct outbox_item *item)
{
    return (struct local_ref){notices_number(item), notices_id(item), 0};
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    const struct notices *notices = notices_of(reader);
    size_t below = count_below(notices, (uint64_t)from + backwards);
    if (backwards ? !below : below == notices->count)
        return false;
    *ref = ref_to(&notices->items[below - backwards]);
    return true;
}

static bool find(struct local_reader *reader, const struct msgid *id, struct local_ref *ref)
{
    const struct notices *notices = notices_of(reader);
    for (size_t i = 0; i < notices->count; i++) {
        *ref = ref_to(&notices->items[i]);
        if (msgid_equal(&ref->id, id))
            return true;
    }
    return false;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    const struct notices *notices = notices_of(reader);
    struct notice notice;
    struct error error;
    enum file_status status =
        notices_load(reader->viewer->state_dir, &notices->items[count_below(notices, ref->number)],
                     &notice, &error);
    if (status == FILE_READ) {
        ref->arrived = notice.date;
        view_of_notice(view, reader->viewer, reader->spool, NOTICES_GROUP, &notice);
    } else if (status != FILE_MISSING) {
        reader->error = error;
    }
    notices_release(&notice);
    return status == FILE_READ;
}

/* The group counts as new from its oldest notice, so that readers offer it then. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    const struct notices *notices = notices_of(reader);
    *extent = (struct local_extent){(uint32_t)notices->count, notices->high + 1, notices->high, 0};
    if (notices->count) {
        struct notice oldest;
        struct error error;
        extent->low = notices_number(notices->items);
        if (notices_load(reader->viewer->state_dir, notices->items, &oldest, &error) == FILE_READ)
            extent->created = oldest.date;
        notices_release(&oldest);
    }
    return true;
}

const struct local_group local_notices = {.name = NOTICES_GROUP,
                                          .title = "What has happened to your posts and groups",
                                          .status = 'n',
                                          .measure = measure,
                                          .seek = seek,
                                          .find = find,
                                          .view = make_view};
