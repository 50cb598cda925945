/* local.outbox: the drafts that wait or were refused, each under its own number. */
#include "render/local.h"

#include "article/article.h"
#include "article/marks.h"
#include "base/text.h"

#include <inttypes.h>

static const struct outbox_list *drafts_of(struct local_reader *reader)
{
    struct error error;
    if (!reader->has_drafts && !outbox_list(reader->viewer->state_dir, &reader->drafts, &error))
        reader->error = error;
    reader->has_drafts = true;
    return &reader->drafts;
}

/* How many drafts have a number below this one. */
static size_t count_below(const struct outbox_list *drafts, uint64_t number)
{
    size_t low = 0, high = drafts->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (drafts->items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives a private draft its real text.  False if it has gone, or this viewer cannot open it.  A
 * damaged draft hides no other; the push reports it. */
static bool load(const struct viewer *viewer, const struct outbox_item *item, struct queued *queued)
{
    struct error ignored;
    if (outbox_load(viewer->state_dir, item, queued, &ignored) != FILE_READ)
        return false;
    if (!queued->sealed.len)
        return true;
    buf_truncate(&queued->text, 0);
    bool opened =
        reading_key_open_text(&queued->text, buf_span(&queued->sealed), viewer->reading_key);
    buf_free(&queued->sealed);
    return opened;
}

/* Only a viewer that some drafts may be hidden from needs them read. */
static bool is_offered(const struct viewer *viewer, const struct outbox_item *item)
{
    struct queued queued = {0};
    bool offered = !viewer->has_private || viewer->reading_key || load(viewer, item, &queued);
    queued_free(&queued);
    return offered;
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    if (!reader->commands)
        return false;
    const struct outbox_list *drafts = drafts_of(reader);
    size_t below = count_below(drafts, (uint64_t)from + backwards);
    for (size_t step = 0; step < (backwards ? below : drafts->count - below); step++) {
        const struct outbox_item *item =
            &drafts->items[backwards ? below - 1 - step : below + step];
        *ref = (struct local_ref){item->number, local_make_id(OUTBOX_GROUP, item->number), 0};
        if (is_offered(reader->viewer, item))
            return true;
    }
    return false;
}

static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    if (!reader->commands)
        return false;
    const struct outbox_list *drafts = drafts_of(reader);
    *extent = (struct local_extent){.low = drafts->last_draft + 1, .high = drafts->last_draft};
    for (size_t i = 0; i < drafts->count; i++)
        if (is_offered(reader->viewer, &drafts->items[i]) && !extent->count++)
            extent->low = drafts->items[i].number;
    return true;
}

static void describe(struct buf *body, const struct outbox_item *item, const struct queued *queued)
{
    bool is_refused = item->place == OUTBOX_REFUSED;
    buf_printf(body, "Draft %" PRIu32 " %s%s", item->number,
               is_refused ? "was refused" : "waits to be sent", queued->note.len ? ": " : ".");
    text_add_line(body, buf_span(&queued->note));
    buf_add_text(body, "\r\nCancel this article to drop the draft.\r\n");
    if (queued_is_signed(queued) && !is_refused)
        buf_add_text(body, "It has been offered, so a node may have it already.\r\n");
    if (queued->blobs.len)
        buf_add_text(body, "It has attached files, which are not shown here.\r\n");
    buf_add_text(body, "\r\n");
    struct buf source = {0};
    queued_add_source(&source, buf_span(&queued->text));
    text_add_lines(body, buf_span(&source), "\r\n");
    buf_free(&source);
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    const struct viewer *viewer = reader->viewer;
    const struct outbox_list *drafts = drafts_of(reader);
    const struct outbox_item *item = &drafts->items[count_below(drafts, ref->number)];
    struct queued queued;
    bool loaded = load(viewer, item, &queued);
    if (loaded) {
        struct buf subject = {0}, body = {0};
        queued_add_title(&subject, &queued);
        describe(&body, item, &queued);
        const struct article notice = {.id = ref->id,
                                       .date = queued.written,
                                       .subject = buf_span(&subject),
                                       .body = buf_span(&body)};
        ref->arrived = queued.written;
        view_of_notice(view, viewer, reader->spool, OUTBOX_GROUP, ref->number, &notice);
        /* Readers cancel only what has their own address. */
        view->notice_from = (struct view_sender){
            "You", *viewer->user_address ? viewer->user_address : "outbox@" MARK_DOMAIN};
        buf_free(&subject);
        buf_free(&body);
    }
    queued_free(&queued);
    return loaded;
}

const struct local_group local_outbox = {.name = OUTBOX_GROUP,
                                         .title = "Your drafts that wait; cancel one to drop it",
                                         .status = 'y',
                                         .measure = measure,
                                         .seek = seek,
                                         .view = make_view};
