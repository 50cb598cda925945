/* local.commands: the article that lists the commands, and the answer to each. */
#include "render/local.h"

#include "article/marks.h"
#include "base/clock.h"

static const struct answer_list *answers_of(struct local_reader *reader)
{
    struct error error;
    if (!reader->has_answers && !answers_list(reader->viewer->state_dir, &reader->answers, &error))
        reader->error = error;
    reader->has_answers = true;
    return &reader->answers;
}

/* The list of commands is at 0, and the answers follow. */
static struct answer_item item_at(const struct answer_list *answers, size_t index)
{
    return index ? answers->items[index - 1] : (struct answer_item){ANSWERS_HELP_NUMBER, false};
}

static bool is_offered(const struct local_reader *reader, struct answer_item item)
{
    return reader->commands && (!item.is_private || reader->viewer->reading_key);
}

static bool seek_item(struct local_reader *reader, uint32_t from, bool backwards,
                      struct answer_item *item)
{
    const struct answer_list *answers = answers_of(reader);
    for (size_t i = 0; i <= answers->count; i++) {
        *item = item_at(answers, backwards ? answers->count - i : i);
        if ((backwards ? item->number <= from : item->number >= from) && is_offered(reader, *item))
            return true;
    }
    return false;
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    struct answer_item item;
    if (!seek_item(reader, from, backwards, &item))
        return false;
    *ref = (struct local_ref){item.number, local_make_id(ANSWERS_GROUP, item.number), 0};
    return true;
}

static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    if (!reader->commands)
        return false;
    const struct answer_list *answers = answers_of(reader);
    *extent = (struct local_extent){.low = ANSWERS_HELP_NUMBER,
                                    .high = item_at(answers, answers->count).number};
    for (size_t i = 0; i <= answers->count; i++)
        extent->count += is_offered(reader, item_at(answers, i));
    return true;
}

/* The list is dated today, so that no reader takes it for expired, but it never counts as new. */
static bool load(struct local_reader *reader, struct local_ref *ref, struct answer *answer)
{
    const struct viewer *viewer = reader->viewer;
    struct answer_item item;
    struct error error;
    if (ref->number == ANSWERS_HELP_NUMBER) {
        answer->date = clock_now() / DAY * DAY;
        buf_add_text(&answer->subject, "How to give the leaf a command");
        buf_add_text(&answer->body, reader->commands);
        return true;
    }
    enum file_status status =
        seek_item(reader, ref->number, false, &item)
            ? answers_load(viewer->state_dir, item, viewer->reading_key, answer, &error)
            : FILE_MISSING;
    if (status == FILE_FAILED)
        reader->error = error;
    ref->arrived = answer->date;
    return status == FILE_READ;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    struct answer answer = {0};
    bool loaded = load(reader, ref, &answer);
    if (loaded) {
        const struct article notice = {.id = ref->id,
                                       .date = answer.date,
                                       .subject = buf_span(&answer.subject),
                                       .body = buf_span(&answer.body)};
        view_of_notice(view, reader->viewer, reader->spool, ANSWERS_GROUP, ref->number, &notice);
        view->notice_from = (struct view_sender){"unseen", "commands@" MARK_DOMAIN};
    }
    answers_release(&answer);
    return loaded;
}

const struct local_group local_commands = {.name = ANSWERS_GROUP,
                                           .title = "Post a command here, and read its answer",
                                           .status = 'y',
                                           .measure = measure,
                                           .seek = seek,
                                           .view = make_view};
