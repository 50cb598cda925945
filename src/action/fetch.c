#include "action/action.h"

#include "base/clock.h"
#include "render/view.h"
#include "requests/wanted.h"

/* What is not held, or is encrypted, may have files. */
static bool check_has_files(const char *state_dir, const struct msgid *id, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct view view;
    const struct article *article = &view.held.article;
    bool has_none = view_find(&view, &(struct viewer){0}, spool, NULL, id, VIEW_HELD) &&
                    !article->blobs.len && !article->share_of.len && !article->encrypted.data;
    view_release(&view);
    return spool_close(spool, error) &&
           (!has_none ||
            error_set(error, EX_DATAERR, "%s is held, and has no files", msgid_format(id).text));
}

static bool fetch(struct action_call *call, struct error *error)
{
    const struct config *config = &call->run->config;
    struct wanted wanted = {
        .asked = clock_now(), .from_reader = call->from_reader, .is_private = call->key};
    if (!output_read_id(call->run->args[0], &wanted.id, error) ||
        !check_has_files(config->state_dir, &wanted.id, error) ||
        !config_make_state_dir(config, error) || !wanted_add(config->state_dir, &wanted, error))
        return false;
    action_say(call, "%s is noted; the next pull fetches it with its files",
               msgid_format(&wanted.id).text);
    return true;
}

const struct action action_fetch = {
    .name = "fetch",
    .arguments = "ID",
    .summary = "Has the next pull fetch an article and its files. The units start one at once.",
    .min_args = 1,
    .max_args = 1,
    .run = fetch,
};
