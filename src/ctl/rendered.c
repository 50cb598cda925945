#include "ctl/rendered.h"

#include "base/commands.h"
#include "ctl/ctl.h"
#include "ctl/output.h"
#include "private/opening.h"
#include "render/local.h"

/* Leaves *key NULL unless the article is private and has been opened. */
static bool unlock_for(const struct config *config, const struct msgid *id,
                       struct reading_key **key, struct error *error)
{
    enum mail_state state;
    bool is_private;
    if (!opening_state(config->state_dir, id, &is_private, &state, error))
        return false;
    if (!is_private || state == MAIL_DELETED)
        return true;
    if (state != MAIL_OPENED)
        return error_set(error, EX_DATAERR, "%s is private and %s", msgid_format(id).text,
                         state == MAIL_WAITING
                             ? commands_in("still sealed; run: " CTL_PROGRAM " private open").text
                             : "unreadable: it is noise, or its sender is forged");
    *key = opening_unlock(config, true, error);
    return *key != NULL;
}

static bool render(struct local_reader *reader, const struct msgid *id, struct renderer *renderer)
{
    struct view view;
    bool found = local_find_view(reader, id, VIEW_HELD, &view);
    if (!found) {
        view_release(&view);
        found = view_of_mail(&view, reader->viewer, reader->spool, id, 0);
    }
    if (found)
        render_view(renderer, &view, true);
    view_release(&view);
    return found;
}

bool rendered_read(const struct invocation *run, const struct msgid *id, struct renderer *renderer,
                   struct error *error)
{
    static const struct style for_terminal = {.utf8_headers = true};
    struct reading_key *key = NULL;
    *renderer = (struct renderer){.style = &for_terminal};
    if (!unlock_for(&run->config, id, &key, error))
        return false;
    struct viewer viewer;
    struct local_reader reader = {.viewer = &viewer};
    if (viewer_load(&viewer, &run->config, &run->log, error))
        reader.spool = spool_open_to_read(run->config.state_dir, error);
    /* The address is for newsreaders, which cancel by it.  Here the fingerprint says more. */
    *viewer.user_address = '\0';
    viewer.reading_key = key;
    bool found = reader.spool && render(&reader, id, renderer);
    bool read = reader.spool && spool_close(reader.spool, error);
    read = local_end(&reader, error) && read;
    viewer_free(&viewer);
    reading_key_free(key);
    return read && (found || output_not_held(msgid_format(id).text, error));
}
