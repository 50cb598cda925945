#include "base/clock.h"
#include "base/limits.h"
#include "config/options.h"
#include "serve/listener.h"
#include "serve/local_post.h"

int main(int argc, char **argv)
{
    struct service service = {.idle_seconds = LIMIT_IDLE_SECONDS};
    const char *address = NULL;
    const struct option_row options[] = {
        {"listen", "HOST:PORT", "serve many readers there, such as 127.0.0.1:1119",
         .text = &address},
        {"tls", .flag = &service.wants_tls, .help = "speak TLS, and have every reader log in"},
        {"idle", "SECONDS", "drop a reader that is silent or stuck for so long",
         .number = &service.idle_seconds, .min = 1, .max = 365 * DAY},
        {"utf8-headers", .flag = &service.style.utf8_headers,
         .help = "send headers in UTF-8, not as encoded words (for lynx)"},
        {"dotted-names", .flag = &service.style.dotted_names,
         .help = "name groups with \".\" for \"@\", whatever group_names says"},
        {0}};
    const struct program program = {
        "unseen-serve",
        .summary = "Serves the spool to a newsreader, on standard input and output or on a port.",
        .options = options};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    service.config = &run.config;
    service.log = &run.log;
    service.style.with_files = true;
    service.commands = local_post_list_commands();
    bool served = address ? listener_serve(&service, address, &error)
                          : listener_serve_standard(&service, &error);
    free(service.commands);
    tls_server_free(service.tls);
    return options_finish(&run, served ? EX_OK : log_failure(&run.log, &error));
}
