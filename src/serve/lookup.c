#include "serve/lookup.h"

#include "serve/arguments.h"

static struct catalog *catalog_of(struct client *client)
{
    const struct service *service = client->service;
    client->catalog = (struct catalog){service->config,
                                       service->log,
                                       &service->style,
                                       client->reading_key,
                                       true,
                                       service->commands,
                                       client->catalog.choices,
                                       client->catalog.channels};
    return &client->catalog;
}

static enum catalog_status answered(struct client *client, enum catalog_status status,
                                    const struct error *error)
{
    if (status == CATALOG_FAILED && !client->lost)
        client_fail(client, error);
    return status;
}

enum catalog_status lookup_group(struct client *client, struct span name,
                                 struct group_summary *group)
{
    struct error error;
    return answered(client, catalog_find(catalog_of(client), name, group, &error), &error);
}

bool lookup_groups(struct client *client, struct span wildmat, struct group_summaries *groups)
{
    struct error error;
    bool listed = catalog_list(catalog_of(client), wildmat, groups, &error);
    answered(client, listed ? CATALOG_FOUND : CATALOG_FAILED, &error);
    return listed;
}

struct gathering {
    struct client *client;
    lookup_visit *visit;
    void *context;
};

static bool add_item(void *context, const struct item *item)
{
    struct gathering *gathering = context;
    gathering->visit(gathering->client, item, gathering->context);
    return gathering->client->out.len >= CLIENT_PENDING_OCTETS;
}

static bool send_some(void *context, struct error *error)
{
    struct gathering *gathering = context;
    return client_flush(gathering->client) || error_set(error, EX_IOERR, "the reader has gone");
}

enum catalog_status lookup_articles(struct client *client, struct query query, lookup_visit *visit,
                                    void *context)
{
    struct error error;
    struct gathering gathering = {client, visit, context};
    query.visit = add_item;
    query.pass_on = send_some;
    query.context = &gathering;
    return answered(client, catalog_walk(catalog_of(client), &query, &error), &error);
}

bool lookup_parse(struct client *client, struct span argument, bool takes_range,
                  struct query *query, struct msgid *id)
{
    if (arguments_is_message_id(argument)) {
        *id = msgid_of(argument);
        query->ids = (struct msgid_list){id, 1};
        return true;
    }
    query->group = client->group.text;
    query->range = (struct range){client->current, client->current};
    if (argument.data &&
        (!arguments_range(argument, &query->range) || (!takes_range && span_has(argument, '-')))) {
        client_reply(client, "501 that is no %s or Message-ID", takes_range ? "range" : "number");
        return false;
    }
    if (!*client->group.text) {
        client_reply(client, "412 no group is selected");
        return false;
    }
    query->first_only = query->range.from == query->range.to;
    return true;
}

void lookup_refuse(struct client *client, struct span argument)
{
    if (!argument.data)
        client_reply(client, "420 there is no current article");
    else if (arguments_is_message_id(argument))
        client_reply(client, "430 no article has that Message-ID");
    else
        client_reply(client, "423 no article has such a number");
}
