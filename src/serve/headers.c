/* The commands for the headers of many articles (RFC 3977 section 8, RFC 2980). */
#include "serve/commands.h"

#include "nntp/matcher.h"
#include "serve/arguments.h"
#include "serve/lookup.h"

struct header_table {
    const char *status;
    bool is_old;             /* a command of RFC 2980 */
    struct span header;      /* absent for the overview */
    struct matcher *matcher; /* NULL unless only matches are wanted */
    struct buf value;
};

static struct span value_of(struct header_table *table, const struct item *item, bool encoded)
{
    buf_truncate(&table->value, 0);
    rendering_add_value(&table->value, item->rendering, table->header, encoded);
    return buf_span(&table->value);
}

/* Tries the decoded value, which a person would type, and the encoded one, which a program saw. */
static bool matches(struct header_table *table, const struct item *item)
{
    return matcher_matches(table->matcher, value_of(table, item, false)) ||
           matcher_matches(table->matcher, value_of(table, item, true));
}

static void add_row(struct client *client, const struct item *item, void *context)
{
    struct header_table *table = context;
    struct buf *out = &client->out;
    if (table->status)
        client_reply(client, "%s", table->status);
    table->status = NULL;
    if (table->matcher && !matches(table, item))
        return;
    if (!item->number && table->is_old && table->header.data)
        buf_add_text(out, msgid_format(&item->id).text);
    else
        buf_printf(out, "%u", (unsigned)item->number);
    if (table->header.data) {
        buf_add_char(out, ' ');
        buf_add(out, value_of(table, item, true));
    } else {
        rendering_add_overview(out, item->rendering);
    }
    buf_add(out, SPAN("\r\n"));
}

/* Readers that use XOVER or XHDR treat an error reply as a fault of the server.  So if all articles
 * of a range have gone, they get an empty list. */
static enum catalog_status answer_empty_range(struct client *client, const struct query *query,
                                              const struct header_table *table)
{
    struct group_summary group;
    if (!table->is_old || !query->group || query->range.from > query->range.to || !query->range.to)
        return CATALOG_NONE;
    enum catalog_status status = lookup_group(client, span_of(query->group), &group);
    if (status == CATALOG_FOUND && query->range.from > group.high)
        return CATALOG_NONE;
    if (status == CATALOG_FOUND)
        client_reply(client, "%s", table->status);
    return status;
}

static void send_table(struct client *client, struct span argument, struct header_table *table)
{
    struct query query = {.depth = DEPTH_HEAD};
    struct msgid id;
    if (!lookup_parse(client, argument, true, &query, &id))
        return;
    enum catalog_status status = lookup_articles(client, query, add_row, table);
    if (status == CATALOG_NONE && argument.data)
        status = answer_empty_range(client, &query, table);
    if (status == CATALOG_FOUND)
        client_reply(client, ".");
    else if (status == CATALOG_NONE && query.group && table->is_old && !table->matcher)
        client_reply(client, "420 no articles are selected"); /* RFC 2980 has no 423 */
    else if (status == CATALOG_NONE)
        lookup_refuse(client, argument);
    buf_free(&table->value);
}

void command_over(struct client *client, const struct request *request)
{
    send_table(client, request->args[0], &(struct header_table){.status = "224 overview follows"});
}

void command_xover(struct client *client, const struct request *request)
{
    send_table(client, request->args[0],
               &(struct header_table){"224 overview follows", .is_old = true});
}

static void send_header(struct client *client, const struct request *request, bool is_old)
{
    struct span header = request->args[0];
    struct header_table table = {is_old ? "221 headers follow" : "225 headers follow", is_old,
                                 header, .matcher = NULL};
    if (request->count == 3)
        table.matcher = matcher_for_xpat(request->args[2]);
    if (!arguments_is_header(header))
        client_reply(client, "501 that is no header's name");
    else if (span_starts(header, ":") && !span_is_nocase(header, ":bytes") &&
             !span_is_nocase(header, ":lines"))
        client_reply(client, "503 the only metadata are :bytes and :lines");
    else
        send_table(client, request->args[1], &table);
    matcher_free(table.matcher);
}

void command_hdr(struct client *client, const struct request *request)
{
    send_header(client, request, false);
}

/* Also XPAT, which is XHDR with a pattern as its third argument. */
void command_xhdr(struct client *client, const struct request *request)
{
    send_header(client, request, true);
}

void command_list_format(struct client *client, const struct request *request)
{
    (void)request;
    /* Given ":bytes" and ":lines", slrn would do without the overview. */
    client_reply(client, "215 the overview's fields follow");
    wire_add_block(&client->out, SPAN("Subject:\nFrom:\nDate:\nMessage-ID:\nReferences:\n"
                                      "Bytes:\nLines:\nXref:full\n"));
}

void command_list_headers(struct client *client, const struct request *request)
{
    struct span form = request->args[0];
    if (form.data && !span_is_nocase(form, "MSGID") && !span_is_nocase(form, "RANGE")) {
        client_reply(client, "501 usage: LIST HEADERS [MSGID|RANGE]");
        return;
    }
    client_reply(client, "215 HDR takes any header, and these");
    wire_add_block(&client->out, SPAN(":\n:bytes\n:lines\n"));
}
