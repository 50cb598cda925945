#include "ctl/ctl.h"

#include "base/text.h"
#include "ctl/output.h"
#include "private/opening.h"
#include "render/attachments.h"
#include "render/local.h"
#include "render/render.h"

#include <unistd.h>

static bool add_signed(struct spool *spool, const struct msgid *id, struct buf *out)
{
    struct held held;
    bool found = articles_load(spool, id, &held);
    buf_add(out, buf_span(&held.raw));
    articles_release(&held);
    struct mail mail;
    if (!found && mail_find(spool, id, &mail) && mail.origin != MAIL_IMPORTED)
        buf_add(out, mail_original(spool, id));
    return out->len > 0;
}

static bool add_rendered(struct local_reader *reader, const struct msgid *id,
                         struct renderer *renderer, struct buf *out)
{
    struct view view;
    bool found = local_find_view(reader, id, VIEW_HELD, &view);
    if (!found) {
        view_release(&view);
        found = view_of_mail(&view, reader->viewer, reader->spool, id, 0);
    }
    if (found) {
        render_view(renderer, &view, true);
        rendering_add_for_terminal(out, &renderer->rendering);
    }
    view_release(&view);
    return found;
}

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
                             ? "still sealed; run: " CTL_PROGRAM " private open"
                             : "unreadable: it is noise, or its sender is forged");
    *key = opening_unlock(config, true, error);
    return *key != NULL;
}

static bool read_article(const struct invocation *run, const struct msgid *id, bool raw,
                         struct buf *out, bool *found, struct error *error)
{
    struct reading_key *key = NULL;
    if (!raw && !unlock_for(&run->config, id, &key, error))
        return false;
    struct viewer viewer;
    struct local_reader reader = {.viewer = &viewer};
    struct renderer renderer = {.style = &(struct style){.utf8_headers = true}};
    if (viewer_load(&viewer, &run->config, &run->log, error))
        reader.spool = spool_open_to_read(run->config.state_dir, error);
    /* The address is for newsreaders, which cancel by it.  Here the fingerprint says more. */
    *viewer.user_address = '\0';
    viewer.reading_key = key;
    if (reader.spool)
        *found =
            raw ? add_signed(reader.spool, id, out) : add_rendered(&reader, id, &renderer, out);
    bool read = reader.spool && spool_close(reader.spool, error);
    read = local_end(&reader, error) && read;
    attachments_add_objections(out, &renderer.rendering);
    render_free(&renderer);
    viewer_free(&viewer);
    reading_key_free(key);
    return read;
}

static bool show(const struct invocation *run, bool raw, struct buf *out, struct error *error)
{
    struct msgid id;
    bool found = false;
    if (!output_read_id(run->args[0], &id, error) ||
        !read_article(run, &id, raw, out, &found, error))
        return false;
    struct msgid_text name = msgid_format(&id);
    if (!found)
        return error_set(error, EX_DATAERR, "%s is not held; for the reason, run: %s why '%s'",
                         name.text, CTL_PROGRAM, name.text);
    if (raw && isatty(STDOUT_FILENO)) {
        struct buf clean = {0};
        text_add_lines(&clean, buf_span(out), "\n");
        buf_free(out);
        *out = clean;
    }
    return true;
}

int ctl_show(int argc, char **argv)
{
    bool raw = false;
    const struct option_row options[] = {
        {"raw", .flag = &raw, .help = "print the signed octets of exactly this version"}, {0}};
    const struct program program = {
        CTL_PROGRAM,
        "show",
        "ID",
        "Prints an article, in its newest version, as a newsreader shows it.",
        .options = options,
        .min_args = 1,
        .max_args = 1};
    struct invocation run;
    struct error error;
    struct buf out = {0};
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    bool done = show(&run, raw, &out, &error);
    if (done)
        output_span(buf_span(&out));
    buf_free(&out);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}
