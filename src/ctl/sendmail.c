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

/* Takes sendmail(8)'s own options out of the command line, since they have no long forms.  Only -t
 * matters: the sender is always the user's key, and a lone dot never ends the text. */
static bool take_sendmail_options(int *argc, char **argv)
{
    bool from_headers = false, ended = false;
    int kept = 1;
    for (int i = 1; i < *argc; i++) {
        struct span word = span_of(argv[i]);
        bool is_short = !ended && word.len > 1 && word.data[0] == '-';
        ended = ended || span_is(word, "--");
        if (is_short && strchr("BFNRVfor", word.data[1])) {
            i += word.len == 2; /* its value is the next word */
        } else if (is_short && (span_only(span_skip(word, 1), "it") || span_is(word, "-bm"))) {
            from_headers = from_headers || span_has(word, 't');
        } else {
            argv[kept++] = argv[i];
        }
    }
    argv[ *argc = kept] = NULL;
    return from_headers;
}

int ctl_sendmail(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM,
        "sendmail",
        "[-t] [-i] [-f ADDRESS] [WHO...]",
        "Queues a private message from standard input, for a newsreader's \"reply by mail\".",
        "-t also takes the recipients from To, Cc and Bcc. -i, -f and the like are ignored.",
        .max_args = SIZE_MAX};
    bool from_headers = take_sendmail_options(&argc, argv);
    struct invocation run;
    struct draft_receipt receipt;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    if (!queue(&run, from_headers, &receipt, &error))
        return options_finish(&run, log_failure(&run.log, &error));
    /* Gnus takes any output for a failure. */
    log_detail(&run.log, "%s", receipt.text);
    return options_finish(&run, EX_OK);
}
