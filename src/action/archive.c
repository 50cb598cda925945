#include "action/action.h"

#include "choices/choices.h"
#include "render/view.h"

/* An article is archived under the ID of its first version, so that an edit changes nothing. */
struct archive_request {
    bool archives;
    struct msgid_text first;
    struct msgid current;
    bool held;
    struct buf label;
};

static bool look_up(struct archive_request *request, const struct invocation *run,
                    struct error *error)
{
    struct msgid id;
    struct view view;
    if (!output_read_id(run->args[0], &id, error))
        return false;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (!spool)
        return false;
    request->held = view_find(&view, &(struct viewer){0}, spool, NULL, &id, VIEW_HELD);
    if (request->held) {
        request->current = view.held.entry.id;
        id = article_first_version(&view.held.article);
        buf_printf(&request->label, "%s %.*s", view.newsgroup,
                   SPAN_ARG(output_label(view.held.article.subject)));
    }
    view_release(&view);
    request->first = msgid_format(&id);
    bool is_article = output_check_not_mail(spool, &id, error);
    return spool_close(spool, error) && is_article;
}

static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct archive_request *request = context;
    const char *id = request->first.text;
    if (!request->archives)
        return choices_remove(choices, CHOICE_ARCHIVED, id) ||
               error_set(error, EX_DATAERR,
                         "%s is not archived; " CTL_PROGRAM " archive lists those that are", id);
    if (!request->held)
        return output_not_held(id, error);
    choices_set(choices, CHOICE_ARCHIVED, id, buf_span(&request->label));
    return true;
}

static bool keep_spare(const char *state_dir, const struct msgid *id, struct error *error)
{
    struct spool *spool = spool_open_to_write(state_dir, ARTICLE_MAX, error);
    if (!spool)
        return false;
    struct held held;
    if (articles_load(spool, id, &held))
        articles_keep_spare(spool, &held.entry, buf_span(&held.raw));
    articles_release(&held);
    return spool_close(spool, error);
}

static bool change_one(struct action_call *call, bool archives, struct error *error)
{
    const struct invocation *run = call->run;
    struct archive_request request = {.archives = archives};
    bool done = look_up(&request, run, error) &&
                choices_change(run->config.state_dir, change, &request, error) &&
                (!archives || keep_spare(run->config.state_dir, &request.current, error) ||
                 error_wrap(error, "it is archived, but has no spare copy"));
    if (done)
        action_say(call, "%s %s", request.first.text,
                   archives ? "is kept past expiry" : "expires as usual");
    buf_free(&request.label);
    return done;
}

static bool list(struct action_call *call, struct error *error)
{
    struct choices choices = {0};
    bool loaded = choices_load(&choices, call->run->config.state_dir, error);
    for (struct choices_entry each = {0}; choices_next(&choices, CHOICE_ARCHIVED, &each);)
        output_add(&call->list, json_pack("{ss ss}", "id", each.key, "label", each.value), "%s %s",
                   each.key, each.value);
    choices_free(&choices);
    return loaded;
}

static bool archive(struct action_call *call, struct error *error)
{
    return change_one(call, true, error);
}

static bool unarchive(struct action_call *call, struct error *error)
{
    return change_one(call, false, error);
}

const struct action action_archive = {
    .name = "archive",
    .arguments = "[ID]",
    .summary = "Keeps an article and its files past expiry, or lists those so kept.",
    .max_args = 1,
    .run = archive,
    .list = list,
};

const struct action action_unarchive = {
    .name = "unarchive",
    .arguments = "ID",
    .summary = "Lets an archived article expire again.",
    .min_args = 1,
    .max_args = 1,
    .run = unarchive,
};
