#include "serve/lookup.h"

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

enum catalog_status lookup_articles(struct client *client, const struct group_summaries *groups,
                                    struct query query, lookup_visit *visit, void *context)
{
    struct error error;
    struct gathering gathering = {client, visit, context};
    query.visit = add_item;
    query.pass_on = send_some;
    query.context = &gathering;
    if (!groups)
        return answered(client, catalog_walk(catalog_of(client), &query, &error), &error);
    bool walked = catalog_walk_all(catalog_of(client), groups, &query, &error);
    return answered(client, walked ? CATALOG_FOUND : CATALOG_FAILED, &error);
}
