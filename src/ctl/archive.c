#include "ctl/ctl.h"

#include "choices/choices.h"
#include "ctl/output.h"
#include "render/view.h"

/* An article is archived under the ID of its first version, so that an edit changes nothing. */
struct archive_request {
    bool archives;
    struct msgid_text first;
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

static bool change_one(const struct invocation *run, bool archives, struct error *error)
{
    struct archive_request request = {.archives = archives};
    bool done = look_up(&request, run, error) &&
                choices_change(run->config.state_dir, change, &request, error);
    if (done)
        output_say(run, "%s %s", request.first.text,
                   archives ? "is kept past expiry" : "expires as usual");
    buf_free(&request.label);
    return done;
}

static bool list(const struct invocation *run, bool json, struct error *error)
{
    struct output_list output = {.json = json};
    struct choices choices = {0};
    bool loaded = choices_load(&choices, run->config.state_dir, error);
    for (struct choices_entry each = {0}; choices_next(&choices, CHOICE_ARCHIVED, &each);)
        output_add(&output, json_pack("{ss ss}", "id", each.key, "label", each.value), "%s %s",
                   each.key, each.value);
    output_finish(&output, loaded);
    choices_free(&choices);
    return loaded;
}

int ctl_archive(int argc, char **argv)
{
    bool json = false;
    const struct option_row options[] = {OUTPUT_JSON_OPTION(&json), {0}};
    const struct program program = {
        CTL_PROGRAM,
        "archive",
        "[ID]",
        "Keeps an article and its files past expiry, or lists those so kept.",
        .options = options,
        .max_args = 1};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    bool done = run.arg_count ? change_one(&run, true, &error) : list(&run, json, &error);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}

int ctl_unarchive(int argc, char **argv)
{
    const struct program program = {CTL_PROGRAM,   "unarchive",
                                    "ID",          "Lets an archived article expire again.",
                                    .min_args = 1, .max_args = 1};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    return options_finish(&run,
                          change_one(&run, false, &error) ? EX_OK : log_failure(&run.log, &error));
}
