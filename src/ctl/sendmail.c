#include "ctl/ctl.h"

#include "base/file.h"
#include "base/limits.h"
#include "draft/draft.h"

#include <unistd.h>

static bool queue(const struct invocation *run, bool from_headers, struct draft_receipt *receipt,
                  struct error *error)
{
    if (!from_headers && !run->arg_count)
        return error_set(error, EX_USAGE, "name a recipient, or give -t to take them from To:");
    struct buf raw = {0}, recipients = {0};
    for (size_t i = 0; i < run->arg_count; i++)
        buf_printf(&recipients, "%s\n", run->args[i]);
    struct draft_sender sender = {DRAFT_FROM_SENDMAIL, .recipients = buf_span(&recipients),
                                  .ignores_to = !from_headers};
    enum file_status status =
        file_read_fd(STDIN_FILENO, "standard input", LIMIT_POST_OCTETS, &raw, error);
    /* What has been read of a message that is too large is enough to have it refused. */
    bool queued = (status == FILE_READ || status == FILE_TOO_LARGE) &&
                  (draft_submit(&run->config, &sender, buf_span(&raw), receipt, error) ||
                   error_wrap(error, "cannot send the message"));
    buf_free(&raw);
    buf_free(&recipients);
    return queued;
}

int ctl_sendmail(int argc, char **argv)
{
    bool from_headers = false;
    const char *mode = "m";
    const struct option_row options[] = {
        {"read-recipients", .help = "also send to those in To, Cc and Bcc", .flag = &from_headers,
         .letter = 't'},
        {"mode", "m", "send a message; there is no other mode", .text = &mode, .letter = 'b'},
        {0}};
    /* The sender is always the user's key, and a lone dot never ends the text. */
    const struct program program = {
        CTL_PROGRAM,
        "sendmail",
        "[WHO...]",
        "Queues a private message from standard input, as sendmail(8) would.",
        "-i, -f ADDRESS and sendmail's other usual options are ignored.",
        options,
        .max_args = SIZE_MAX,
        .ignored_letters = "A:B:F:GL:N:O:R:UV:e:f:imno:r:"};
    struct invocation run;
    struct draft_receipt receipt;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    if (strcmp(mode, "m") != 0) {
        log_error(&run.log, "sendmail has no mode -b%s; it only sends", mode);
        return options_finish(&run, EX_USAGE);
    }
    if (!queue(&run, from_headers, &receipt, &error))
        return options_finish(&run, log_failure(&run.log, &error));
    /* Gnus takes any output for a failure. */
    log_detail(&run.log, "%s", receipt.text);
    return options_finish(&run, EX_OK);
}
