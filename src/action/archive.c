#include "action/action.h"

#include "base/commands.h"
#include "choices/choices.h"
#include "render/view.h"
#include "spool/lineage.h"

enum { FLAG_THREAD };

/* An article or a thread is archived under the ID of a first version, so that an edit changes
 * nothing. */
struct archive_request {
    bool archives;
    bool whole_thread;
    struct msgid_text first, thread;
    struct group_id group;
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
    struct msgid thread = id;
    if (request->held) {
        thread = lineage_thread_of(spool, &view.held.article);
        request->group = view.group->id;
        request->current = view.held.entry.id;
        id = article_first_version(&view.held.article);
        buf_printf(&request->label, "%s %.*s", view.newsgroup,
                   SPAN_ARG(output_label(view.held.article.subject)));
    }
    view_release(&view);
    request->first = msgid_format(&id);
    request->thread = msgid_format(&thread);
    bool is_article = output_check_not_mail(spool, &id, error);
    return spool_close(spool, error) && is_article;
}

static bool change(void *context, struct choices *choices, struct error *error)
{
    struct archive_request *request = context;
    if (!request->archives)
        request->whole_thread |=
            !choices_get(choices, CHOICE_ARCHIVED, request->first.text) &&
            choices_get(choices, CHOICE_ARCHIVED_THREADS, request->thread.text);
    enum choice_list list = request->whole_thread ? CHOICE_ARCHIVED_THREADS : CHOICE_ARCHIVED;
    const char *id = request->whole_thread ? request->thread.text : request->first.text;
    if (!request->archives)
        return choices_remove(choices, list, id) ||
               error_set(error, EX_DATAERR, "%s is not archived; %s archive lists those that are",
                         id, commands_ctl());
    if (!request->held)
        return output_not_held(id, error);
    choices_set(choices, list, id, buf_span(&request->label));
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

struct thread_search {
    struct spool *spool;
    const struct archive_request *request;
    struct msgid_list posts;
};

static bool note_if_in_thread(void *context, const struct overview *row)
{
    struct thread_search *search = context;
    struct article outline = {.id = row->id, .references = row->references};
    struct msgid thread = lineage_thread_of(search->spool, &outline);
    if (strcmp(msgid_format(&thread).text, search->request->thread.text) == 0)
        msgid_list_add(&search->posts, row->id);
    return true;
}

/* Gives what is archived a spare copy.  A thread's later posts get one as they come. */
static bool keep_spares(const char *state_dir, const struct archive_request *request,
                        struct error *error)
{
    if (!request->whole_thread)
        return keep_spare(state_dir, &request->current, error);
    struct thread_search search = {.spool = spool_open_to_read(state_dir, error),
                                   .request = request};
    if (!search.spool)
        return false;
    const struct group *group = groups_find(search.spool, span_of(request->group.text));
    if (group)
        overview_walk(search.spool, group, 0, note_if_in_thread, &search);
    bool kept = spool_close(search.spool, error);
    for (size_t i = 0; kept && i < search.posts.count; i++)
        kept = keep_spare(state_dir, &search.posts.items[i], error);
    free(search.posts.items);
    return kept;
}

static bool change_one(struct action_call *call, struct error *error)
{
    bool archives = call->action == &action_archive;
    const struct invocation *run = call->run;
    struct archive_request request = {.archives = archives,
                                      .whole_thread = call->flags[FLAG_THREAD]};
    bool done = look_up(&request, run, error) &&
                choices_change(run->config.state_dir, change, &request, error) &&
                (!archives || keep_spares(run->config.state_dir, &request, error) ||
                 error_wrap(error, "it is archived, but has no spare copy"));
    if (done)
        action_say(call, "%s%s %s", request.whole_thread ? "The thread of " : "",
                   request.whole_thread ? request.thread.text : request.first.text,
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
    for (struct choices_entry each = {0}; choices_next(&choices, CHOICE_ARCHIVED_THREADS, &each);)
        output_add(&call->list,
                   json_pack("{ss ss sb}", "id", each.key, "label", each.value, "thread", true),
                   "%s %s (the whole thread)", each.key, each.value);
    choices_free(&choices);
    return loaded;
}

const struct action action_archive = {
    .name = "archive",
    .arguments = "[ID]",
    .summary = "Keeps an article and its files past expiry, or lists those so kept.",
    .max_args = 1,
    .run = change_one,
    .list = list,
    .flags = {[FLAG_THREAD] = {"thread", "keep its whole thread, later posts too"}},
};

const struct action action_unarchive = {
    .name = "unarchive",
    .arguments = "ID",
    .summary = "Lets an archived article expire again.",
    .min_args = 1,
    .max_args = 1,
    .run = change_one,
    .flags = {[FLAG_THREAD] = {"thread",
                               "the thread, even if the article is archived by itself too"}},
};
