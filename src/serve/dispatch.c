#include "serve/dispatch.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"
#include "serve/commands.h"
#include "serve/login.h"

static command_handler command_capabilities, command_date, command_help, command_mode,
    command_not_kept, command_quit;

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define ONE "[number|message-id]"
#define SOME "[range|message-id]"

/* The first row that fits is taken, so a name's bare row comes after those with a keyword. */
static const struct nntp_command {
    const char *name, *keyword;
    command_handler *run;
    const char *usage; /* of the arguments; NULL keeps it out of HELP */
    size_t min_args, max_args;
    bool takes_rest; /* the last argument may have spaces */
    bool is_open;    /* before login */
} commands[] = {
    {"ARTICLE", NULL, command_article, ONE, .max_args = 1},
    {"AUTHINFO", "USER", command_user, "name", 1, 1, .takes_rest = true, .is_open = true},
    {"AUTHINFO", "PASS", command_pass, "password", 1, 1, .takes_rest = true, .is_open = true},
    {"AUTHINFO", "SASL", command_sasl, NULL, 1, 2, .is_open = true},
    {"BODY", NULL, command_body, ONE, .max_args = 1},
    {"CAPABILITIES", NULL, command_capabilities, "[keyword]", .max_args = 1, .is_open = true},
    {"DATE", NULL, command_date, .usage = ""},
    {"GROUP", NULL, command_group, "group", .min_args = 1, .max_args = 1},
    {"HDR", NULL, command_hdr, "header " SOME, .min_args = 1, .max_args = 2},
    {"HEAD", NULL, command_head, ONE, .max_args = 1},
    {"HELP", NULL, command_help, "", .is_open = true},
    {"LAST", NULL, command_last, .usage = ""},
    {"LIST", "ACTIVE", command_list_active, "[wildmat]", .max_args = 1},
    {"LIST", "ACTIVE.TIMES", command_list_times, "[wildmat]", .max_args = 1},
    {"LIST", "DISTRIB.PATS", .run = command_not_kept},
    {"LIST", "HEADERS", command_list_headers, "[MSGID|RANGE]", .max_args = 1},
    {"LIST", "NEWSGROUPS", command_list_newsgroups, "[wildmat]", .max_args = 1},
    {"LIST", "OVERVIEW.FMT", command_list_format, .usage = ""},
    {"LIST", "SUBSCRIPTIONS", command_list_subscriptions, .max_args = 1},
    {"LIST", NULL, command_list_active, .usage = ""},
    {"LISTGROUP", NULL, command_listgroup, "[group [range]]", .max_args = 2},
    {"MODE", "READER", command_mode, "", .is_open = true},
    {"NEWGROUPS", NULL, command_newgroups, "date time [GMT]", .min_args = 2, .max_args = 3},
    {"NEWNEWS", NULL, command_newnews, "wildmat date time [GMT]", .min_args = 3, .max_args = 4},
    {"NEXT", NULL, command_next, .usage = ""},
    {"OVER", NULL, command_over, SOME, .max_args = 1},
    {"POST", NULL, command_post, .usage = ""},
    {"QUIT", NULL, command_quit, "", .is_open = true},
    {"STAT", NULL, command_stat, ONE, .max_args = 1},
    {"XHDR", NULL, command_xhdr, "header " SOME, .min_args = 1, .max_args = 2},
    {"XOVER", NULL, command_xover, "[range]", .max_args = 1},
    {"XPAT", NULL, command_xhdr, "header range|message-id pattern", 3, 3, .takes_rest = true},
};

static void command_capabilities(struct client *client, const struct request *request)
{
    struct span keyword = request->args[0];
    if (keyword.data && (keyword.len < 3 || !span_only(span_head(keyword, 1), LETTERS) ||
                         !span_only(keyword, LETTERS "0123456789.-"))) {
        client_reply(client, "501 that is no keyword");
        return;
    }
    client_reply(client, "101 capabilities follow");
    wire_add_lines(
        &client->out,
        SPAN("VERSION 2\nIMPLEMENTATION " PACKAGE_STRING "\n"
             "READER\nPOST\nNEWNEWS\nHDR\nOVER MSGID\nXPAT\n"
             "LIST ACTIVE ACTIVE.TIMES HEADERS NEWSGROUPS OVERVIEW.FMT SUBSCRIPTIONS\n"));
    if (login_is_offered(client))
        client_reply(client, "AUTHINFO USER");
    client_reply(client, ".");
}

static void command_date(struct client *client, const struct request *request)
{
    (void)request;
    client_reply(client, "111 %s", clock_format_compact(clock_now()).text);
}

static void reply_usage(struct client *client, const char *start,
                        const struct nntp_command *command)
{
    const char *keyword = command->keyword ? command->keyword : "";
    const char *usage = command->usage ? command->usage : "";
    client_reply(client, "%s%s%s%s%s%s", start, command->name, *keyword ? " " : "", keyword,
                 *usage ? " " : "", usage);
}

static void command_help(struct client *client, const struct request *request)
{
    (void)request;
    client_reply(client, "100 commands follow; see unseen-serve(1)");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].usage)
            reply_usage(client, "  ", &commands[i]);
    client_reply(client, ".");
}

static void command_mode(struct client *client, const struct request *request)
{
    (void)request;
    client_reply(client, "200 unseen-serve is ready; posting allowed");
}

static void command_not_kept(struct client *client, const struct request *request)
{
    (void)request;
    client_reply(client, "503 that list is not kept here");
}

static void command_quit(struct client *client, const struct request *request)
{
    (void)request;
    client_reply(client, "205 goodbye");
    client->done = true;
}

/* A web page can have the browser send anything to a loopback port, after these lines.  The second
 * test is for a request line that was too long to be looked at. */
static bool is_http(struct span line)
{
    struct span words[3];
    size_t count = 0;
    while (count < COUNT_OF(words) && span_next_word(&line, &words[count]))
        count++;
    return (count == 3 && span_starts(words[2], "HTTP/") && !line.len &&
            (span_starts(words[1], "/") || span_is(words[1], "*") || span_has(words[1], ':'))) ||
           (count && span_is_nocase(span_head(words[0], 5), "Host:"));
}

static bool is_text(struct span line)
{
    for (size_t i = 0; i < line.len; i++)
        if (((unsigned char)line.data[i] < ' ' && line.data[i] != '\t') || line.data[i] == 0x7f)
            return false;
    return text_is_utf8(line);
}

/* Takes the name and any keyword from *line.  Sets *known if at least the name is. */
static const struct nntp_command *find_command(struct span *line, bool *known)
{
    struct span name = {0}, keyword = {0};
    span_next_word(line, &name);
    struct span after_keyword = *line;
    span_next_word(&after_keyword, &keyword);
    for (const struct nntp_command *row = commands; row < commands + COUNT_OF(commands); row++) {
        if (!span_is_nocase(name, row->name))
            continue;
        bool has_keywords = *known;
        *known = true;
        if (!row->keyword)
            return has_keywords && keyword.len ? NULL : row;
        if (span_is_nocase(keyword, row->keyword)) {
            *line = after_keyword;
            return row;
        }
    }
    return NULL;
}

static bool split_arguments(const struct nntp_command *command, struct span rest,
                            struct request *request)
{
    for (struct span word; (rest = span_trim(rest)).len; request->args[request->count++] = word) {
        if (request->count == command->max_args)
            return false;
        if (command->takes_rest && request->count + 1 == command->max_args) {
            word = rest;
            rest.len = 0;
        } else {
            span_next_word(&rest, &word);
        }
    }
    return request->count >= command->min_args;
}

void dispatch_line(struct client *client, struct span line)
{
    if (is_http(line)) {
        log_notice(client->service->log, "dropped a connection that spoke HTTP");
        client->done = true;
        return;
    }
    bool known = false;
    struct request request = {0};
    const struct nntp_command *command = find_command(&line, &known);
    if (!known)
        client_reply(client, "500 unknown command; HELP lists them");
    else if (!command)
        client_reply(client, "501 unknown form of that command; HELP lists them");
    else if (!is_text(line))
        client_reply(client, "501 a command must be UTF-8 without control characters");
    else if (!split_arguments(command, line, &request))
        reply_usage(client, "501 usage: ", command);
    else if (login_is_owed(client) && !command->is_open)
        login_demand(client);
    else
        command->run(client, &request);
}

void dispatch_converse(struct client *client)
{
    if (login_is_owed(client))
        client->login_deadline = clock_ticks() + LIMIT_LOGIN_SECONDS * INT64_C(1000);
    client->done = !client_start(client);
    if (!client->done && (login_is_owed(client) || login_take_place(client)))
        command_mode(client, NULL);
    while (!client->done) {
        struct span line;
        enum wire_status status = client_read_command(client, &line);
        if (status == WIRE_DONE)
            dispatch_line(client, line);
        else if (status == WIRE_TOO_LONG)
            client_reply(client, "501 a command may have at most %d octets", LIMIT_COMMAND_OCTETS);
    }
    client_flush(client);
    client_free(client);
}
