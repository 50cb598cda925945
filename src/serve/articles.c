/* The commands for one article (RFC 3977 sections 6.1.3 to 6.2). */
#include "serve/commands.h"

#include "render/attachments.h"
#include "serve/lookup.h"

/* The last digits of the four reply codes. */
enum part { PART_WHOLE, PART_HEAD, PART_BODY, PART_NONE };

struct retrieval {
    enum part part;
    uint32_t number;
};

static void add_article(struct client *client, const struct item *item, void *context)
{
    struct retrieval *retrieval = context;
    enum part part = retrieval->part;
    retrieval->number = item->number;
    client_reply(client, "22%d %u %s", (int)part, (unsigned)item->number,
                 msgid_format(&item->id).text);
    if (part == PART_NONE)
        return;
    if (part != PART_BODY)
        buf_add(&client->out, buf_span(&item->rendering->head));
    if (part == PART_WHOLE)
        buf_add(&client->out, SPAN("\r\n"));
    struct buf body = {0};
    if (part != PART_HEAD)
        attachments_add_body(&body, item->rendering);
    wire_add_block(&client->out, buf_span(&body));
    buf_free(&body);
}

/* Sends the first article that the query finds.  One found by number becomes the current one. */
static enum catalog_status send_first(struct client *client, struct query *query, enum part part)
{
    struct retrieval retrieval = {.part = part};
    query->first_only = true;
    query->depth = part == PART_NONE ? DEPTH_NUMBER : part == PART_HEAD ? DEPTH_HEAD : DEPTH_BODY;
    enum catalog_status status = lookup_articles(client, *query, add_article, &retrieval);
    if (status == CATALOG_FOUND && query->group)
        client->current = retrieval.number;
    return status;
}

static void retrieve(struct client *client, struct span argument, enum part part)
{
    struct query query = {.takes_old_number = true};
    struct msgid id;
    if (lookup_parse(client, argument, false, &query, &id) &&
        send_first(client, &query, part) == CATALOG_NONE)
        lookup_refuse(client, argument);
}

void command_article(struct client *client, const struct request *request)
{
    retrieve(client, request->args[0], PART_WHOLE);
}

void command_head(struct client *client, const struct request *request)
{
    retrieve(client, request->args[0], PART_HEAD);
}

void command_body(struct client *client, const struct request *request)
{
    retrieve(client, request->args[0], PART_BODY);
}

void command_stat(struct client *client, const struct request *request)
{
    retrieve(client, request->args[0], PART_NONE);
}

static void step(struct client *client, const struct request *request, bool backwards)
{
    struct query query = {.backwards = backwards};
    struct msgid id;
    if (!lookup_parse(client, request->args[0], false, &query, &id))
        return;
    if (!client->current) {
        lookup_refuse(client, request->args[0]);
        return;
    }
    query.range = backwards ? (struct range){0, client->current - 1}
                            : (struct range){client->current + 1, UINT32_MAX};
    if (send_first(client, &query, PART_NONE) == CATALOG_NONE)
        client_reply(client, backwards ? "422 this is the group's first article"
                                       : "421 this is the group's last article");
}

void command_next(struct client *client, const struct request *request)
{
    step(client, request, false);
}

void command_last(struct client *client, const struct request *request)
{
    step(client, request, true);
}
