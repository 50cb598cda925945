#include "outbox/notices.h"

#include "base/commands.h"
#include "base/text.h"

#include <inttypes.h>

static int by_tag(const void *a, const void *b)
{
    const struct outbox_item *first = a, *second = b;
    return (first->tag > second->tag) - (first->tag < second->tag);
}

bool notices_list(const char *state_dir, struct notices *notices, struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *notices = (struct notices){.items = list.items, .high = list.last_notice};
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].place == OUTBOX_REFUSED && list.items[i].tag)
            notices->items[notices->count++] = list.items[i];
    if (notices->count > 1)
        qsort(notices->items, notices->count, sizeof *notices->items, by_tag);
    return listed;
}

void notices_free(struct notices *notices)
{
    free(notices->items);
    *notices = (struct notices){0};
}

struct msgid notices_id(const struct outbox_item *item)
{
    char *name = mem_printf(NOTICES_GROUP ":%" PRIu64, item->tag);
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

enum file_status notices_load(const char *state_dir, const struct outbox_item *item,
                              struct notice *notice, struct error *error)
{
    struct queued queued;
    enum file_status status = outbox_load(state_dir, item, &queued, error);
    *notice = (struct notice){(uint32_t)item->tag, notices_id(item), .date = queued.noted};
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
