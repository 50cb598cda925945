#include "base/clock.h"
#include "base/limits.h"
#include "config/options.h"
#include "serve/listener.h"
#include "serve/local_post.h"

struct serve_request {
    struct service service;
    const char *address;
};

static bool serve(struct invocation *run, struct error *error)
{
    struct serve_request *request = run->context;
    struct service *service = &request->service;
    service->config = &run->config;
    service->log = &run->log;
    service->style.with_files = true;
    service->commands = local_post_list_commands();
    bool served = request->address ? listener_serve(service, request->address, error)
                                   : listener_serve_standard(service, error);
    free(service->commands);
    tls_server_free(service->tls);
    return served;
}

int main(int argc, char **argv)
{
    struct serve_request request = {.service.idle_seconds = LIMIT_IDLE_SECONDS};
    const struct option_row options[] = {
        {"listen", "HOST:PORT", "serve many readers there, such as 127.0.0.1:1119",
         .text = &request.address},
        {"tls", .flag = &request.service.wants_tls,
         .help = "speak TLS, and have every reader log in"},
        {"idle", "SECONDS", "drop a reader that is silent or stuck for so long",
         .number = &request.service.idle_seconds, .min = 1, .max = 365 * DAY},
        {"utf8-headers", .flag = &request.service.style.utf8_headers,
         .help = "send headers in UTF-8, not as encoded words (for lynx)"},
        {"dotted-names", .flag = &request.service.style.dotted_names,
         .help = "name groups with \".\" for \"@\", whatever group_names says"},
        {0}};
    const struct program program = {
        "unseen-serve",
        .summary = "Serves the spool to a newsreader, on standard input and output or on a port.",
        .options = options, .run = serve};
    return options_run(&program, argc, argv, &request);
}
