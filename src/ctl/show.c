#include "ctl/ctl.h"

#include "base/text.h"
#include "ctl/output.h"
#include "ctl/reading.h"
#include "render/attachments.h"
#include "spool/mail.h"

#include <unistd.h>

static bool add_signed(struct spool *spool, const struct msgid *id, struct buf *out)
{
    struct held held;
    bool found = articles_load(spool, id, &held);
    buf_add(out, buf_span(&held.raw));
    articles_release(&held);
    struct mail mail;
    if (!found && mail_find(spool, id, &mail) && mail.origin != MAIL_IMPORTED &&
        mail.origin != MAIL_NOTICE)
        buf_add(out, mail_original(spool, id));
    return out->len > 0;
}

static bool show_signed(const char *state_dir, const struct msgid *id, struct buf *out,
                        struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool found = spool && add_signed(spool, id, out);
    if (!spool || !spool_close(spool, error))
        return false;
    if (isatty(STDOUT_FILENO)) {
        struct buf clean = {0};
        text_add_lines(&clean, buf_span(out), "\n");
        buf_free(out);
        *out = clean;
    }
    return found || output_not_held(msgid_format(id).text, error);
}

static bool show_rendered(const struct invocation *run, const struct msgid *id, struct buf *out,
                          struct error *error)
{
    struct renderer renderer;
    bool read = reading_render(run, id, &renderer, error);
    if (read) {
        rendering_add_for_terminal(out, &renderer.rendering);
        attachments_add_objections(out, &renderer.rendering);
    }
    render_free(&renderer);
    return read;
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
    struct msgid id;
    bool done = output_read_id(run.args[0], &id, &error) &&
                (raw ? show_signed(run.config.state_dir, &id, &out, &error)
                     : show_rendered(&run, &id, &out, &error));
    if (done)
        output_span(buf_span(&out));
    buf_free(&out);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}
