#include "ctl/ctl.h"

#include "article/attachment.h"
#include "base/caller.h"
#include "base/limits.h"
#include "ctl/output.h"
#include "draft/draft.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool read_post(const char *path, struct buf *raw, struct error *error)
{
    enum file_status status =
        path ? caller_read(path, LIMIT_POST_OCTETS, raw, error)
             : file_read_fd(STDIN_FILENO, "standard input", LIMIT_POST_OCTETS, raw, error);
    error->status = EX_DATAERR;
    /* What has been read of a file that is too large is enough to have it refused. */
    return status == FILE_READ || status == FILE_TOO_LARGE;
}

static bool post(struct invocation *run, struct error *error)
{
    const char *path = run->arg_count && strcmp(run->args[0], "-") != 0 ? run->args[0] : NULL;
    if (!path && isatty(STDIN_FILENO))
        log_notice(&run->log, "type Newsgroups: and Subject: lines, an empty line, the text, and "
                              "then Ctrl-D");
    struct buf raw = {0};
    struct draft_receipt receipt;
    bool posted = read_post(path, &raw, error) &&
                  (draft_submit(&run->config, run->context, buf_span(&raw), &receipt, error) ||
                   error_wrap(error, "cannot post %s", path ? path : "standard input"));
    buf_free(&raw);
    if (!posted)
        return false;
    /* One may be misspelt, or a first line of text with no empty line before it. */
    if (*receipt.left_out)
        log_notice(&run->log, "these header lines are not sent: %s", receipt.left_out);
    if (run->json)
        output_json(json_pack("{sI}", "number", (json_int_t)receipt.number));
    else if (run->log.level >= LOG_LEVEL_NOTICE)
        puts(receipt.text);
    return true;
}

int ctl_post(int argc, char **argv)
{
    enum { MOST_ALLOWED = 8 };
    const char *files[ATTACHMENT_MAX + 1] = {0}, *allowed[MOST_ALLOWED + 1] = {0};
    struct draft_sender sender = {DRAFT_FROM_FILE, .paths = files, .allowed = allowed};
    const struct option_row options[] = {{"attach", "FILE", "attach this file; may be repeated",
                                          .list = files, .max = ATTACHMENT_MAX},
                                         {"allow", "GUARD",
                                          "let it past this guard; may be repeated",
                                          .list = allowed, .max = MOST_ALLOWED},
                                         {0}};
    const struct program program = {
        CTL_PROGRAM,
        "post",
        "[FILE]",
        "Queues a draft for the next push: Newsgroups and Subject lines, an empty line, the text.",
        "GUARD is signature, identity, metadata or portal.",
        .options = options,
        .max_args = 1,
        .has_json = true,
        .run = post};
    return options_run(&program, argc, argv, &sender);
}
