#include "outbox/notices.h"

#include "base/commands.h"
#include "base/text.h"
#include "outbox/events.h"

#include <inttypes.h>

uint32_t notices_number(const struct outbox_item *item)
{
    return item->place == OUTBOX_EVENTS ? item->number : (uint32_t)item->tag;
}

static int by_number(const void *a, const void *b)
{
    uint32_t first = notices_number(a), second = notices_number(b);
    return (first > second) - (first < second);
}

bool notices_list(const char *state_dir, struct notices *notices, struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *notices =
        (struct notices){.items = mem_alloc(list.refused + list.event_count, sizeof *list.items),
                         .high = list.last_notice};
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].place == OUTBOX_REFUSED && list.items[i].tag)
            notices->items[notices->count++] = list.items[i];
    for (size_t i = 0; i < list.event_count; i++)
        notices->items[notices->count++] = list.events[i];
    outbox_list_free(&list);
    if (notices->count > 1)
        qsort(notices->items, notices->count, sizeof *notices->items, by_number);
    return listed;
}

void notices_free(struct notices *notices)
{
    free(notices->items);
    *notices = (struct notices){0};
}

struct msgid notices_id(const struct outbox_item *item)
{
    char *name = mem_printf(NOTICES_GROUP ":%" PRIu32, notices_number(item));
    struct msgid id = msgid_of(span_of(name));
    free(name);
    return id;
}

void notices_describe(struct notice *notice, uint32_t draft, const struct queued *queued)
{
    struct buf *body = &notice->body;
    buf_add_text(&notice->subject, "Not posted: ");
    queued_add_title(&notice->subject, queued);
    buf_printf(body, "Draft %" PRIu32 " was refused: ", draft);
    text_add_line(body, buf_span(&queued->note));
    commands_printf(body,
                    "\r\n\r\n"
                    "To send it again:  unseen-ctl queue retry %" PRIu32 "\r\n"
                    "To discard it:     unseen-ctl queue drop %" PRIu32 "\r\n\r\n",
                    draft, draft);
    queued_add_source(body, queued, "\r\n");
}

static enum file_status load_event(const char *state_dir, const struct outbox_item *item,
                                   struct notice *notice, struct error *error)
{
    struct event event;
    enum file_status status = events_load(state_dir, item, &event, error);
    *notice = (struct notice){notices_number(item), notices_id(item), .date = event.date};
    text_add_line(&notice->subject, buf_span(&event.subject));
    text_add_lines(&notice->body, buf_span(&event.body), "\r\n");
    events_free(&event);
    return status;
}

enum file_status notices_load(const char *state_dir, const struct outbox_item *item,
                              struct notice *notice, struct error *error)
{
    if (item->place == OUTBOX_EVENTS)
        return load_event(state_dir, item, notice, error);
    struct queued queued;
    enum file_status status = outbox_load(state_dir, item, &queued, error);
    *notice = (struct notice){notices_number(item), notices_id(item), .date = queued.noted};
    if (status == FILE_READ)
        notices_describe(notice, item->number, &queued);
    queued_free(&queued);
    return status;
}

void notices_release(struct notice *notice)
{
    buf_free(&notice->subject);
    buf_free(&notice->body);
}
