#include "ctl/ctl.h"

#include "base/text.h"
#include "ctl/output.h"
#include "ctl/reading.h"
#include "private/originals.h"
#include "render/attachments.h"

#include <unistd.h>

static bool show_signed(const struct config *config, const struct msgid *id, struct buf *out,
                        struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    struct held held = {0};
    if (spool && articles_load(spool, id, &held))
        buf_add(out, buf_span(&held.raw));
    articles_release(&held);
    if (!spool || !spool_close(spool, error) ||
        (!out->len && !originals_load(config, true, id, out, error)))
        return false;
    if (isatty(STDOUT_FILENO)) {
        struct buf clean = {0};
        text_add_lines(&clean, buf_span(out), "\n");
        buf_free(out);
        *out = clean;
    }
    return out->len || output_not_held(msgid_format(id).text, error);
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

static bool show(struct invocation *run, struct error *error)
{
    const bool *raw = run->context;
    struct buf out = {0};
    struct msgid id;
    bool done =
        output_read_id(run->args[0], &id, error) &&
        (*raw ? show_signed(&run->config, &id, &out, error) : show_rendered(run, &id, &out, error));
    if (done)
        output_span(buf_span(&out));
    buf_free(&out);
    return done;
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
        .max_args = 1,
        .run = show};
    return options_run(&program, argc, argv, &raw);
}
