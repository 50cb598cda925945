#include "ctl/ctl.h"

#include "base/file.h"
#include "base/limits.h"
#include "draft/draft.h"

#include <unistd.h>

struct sendmail_request {
    bool from_headers;
    const char *mode;
};

static bool queue(struct invocation *run, struct error *error)
{
    const struct sendmail_request *request = run->context;
    struct draft_receipt receipt;
    if (strcmp(request->mode, "m") != 0)
        return error_set(error, EX_USAGE, "sendmail has no mode -b%s; it only sends",
                         request->mode);
    if (!request->from_headers && !run->arg_count)
        return error_set(error, EX_USAGE, "name a recipient, or give -t to take them from To:");
    struct buf raw = {0}, recipients = {0};
    for (size_t i = 0; i < run->arg_count; i++)
        buf_printf(&recipients, "%s\n", run->args[i]);
    struct draft_sender sender = {DRAFT_FROM_SENDMAIL, .recipients = buf_span(&recipients),
                                  .ignores_to = !request->from_headers};
    enum file_status status =
        file_read_fd(STDIN_FILENO, "standard input", LIMIT_POST_OCTETS, &raw, error);
    /* What has been read of a message that is too large is enough to have it refused. */
    bool queued = (status == FILE_READ || status == FILE_TOO_LARGE) &&
                  (draft_submit(&run->config, &sender, buf_span(&raw), &receipt, error) ||
                   error_wrap(error, "cannot send the message"));
    buf_free(&raw);
    buf_free(&recipients);
    /* Gnus takes any output for a failure. */
    if (queued)
        log_detail(&run->log, "%s", receipt.text);
    return queued;
}

int ctl_sendmail(int argc, char **argv)
{
    struct sendmail_request request = {.mode = "m"};
    const struct option_row options[] = {{"read-recipients",
                                          .help = "also send to those in To, Cc and Bcc",
                                          .flag = &request.from_headers, .letter = 't'},
                                         {"mode", "m", "send a message; there is no other mode",
                                          .text = &request.mode, .letter = 'b'},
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
        .ignored_letters = "A:B:F:GL:N:O:R:UV:e:f:imno:r:",
        .run = queue};
    return options_run(&program, argc, argv, &request);
}
