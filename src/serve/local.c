#include "serve/local.h"

#include "render/marks.h"

static enum catalog_status list_notices(struct client *client, struct notices *notices)
{
    struct error error;
    if (notices_list(client->service->config->state_dir, notices, &error))
        return notices->high ? CATALOG_FOUND : CATALOG_NONE;
    client_fail(client, &error);
    return CATALOG_FAILED;
}

enum catalog_status local_find(struct client *client, struct listing *listing)
{
    struct notices notices;
    enum catalog_status status = list_notices(client, &notices);
    if (status == CATALOG_FOUND) {
        *listing = (struct listing){.id = {LOCAL_GROUP},
                                    .name = {LOCAL_GROUP},
                                    .count = (uint32_t)notices.count,
                                    .low = notices.high + 1,
                                    .high = notices.high,
                                    .status = 'n'};
    }
    if (status == CATALOG_FOUND && notices.count) {
        /* The group counts as new from its oldest notice, so that readers offer it. */
        struct notice oldest;
        struct error error;
        listing->low = (uint32_t)notices.items[0].tag;
        if (notices_load(client->service->config->state_dir, &notices.items[0], &oldest, &error) ==
            FILE_READ)
            listing->created = oldest.date;
        notices_release(&oldest);
    }
    notices_free(&notices);
    return status;
}

static void visit(struct client *client, const struct query *query, const struct notice *notice)
{
    const struct style *style = &client->service->style;
    struct rendering rendering = {0};
    rendering_start(&rendering, style, LOCAL_GROUP, notice->number, &notice->id, notice->date);
    rendering_set_from(&rendering, style, SPAN("unseen-push"), SPAN("notices@" MARK_DOMAIN));
    buf_add(&rendering.fields[FIELD_SUBJECT], buf_span(&notice->subject));
    rendering_add_text(&rendering, buf_span(&notice->body));
    rendering_finish(&rendering, style);
    struct item item = {query->group ? notice->number : 0, notice->id, notice->date, &rendering};
    query->visit(client, &item, query->context);
    rendering_free(&rendering);
}

static bool is_asked_for(const struct query *query, const struct outbox_item *item)
{
    if (query->group)
        return item->tag >= query->range.from && item->tag <= query->range.to;
    struct msgid id = notices_id(item);
    return msgid_equal(&id, &query->id);
}

static enum catalog_status walk(struct client *client, const struct query *query,
                                const struct notices *notices)
{
    bool found = false;
    for (size_t i = 0; i < notices->count && !(found && query->first_only); i++) {
        const struct outbox_item *item =
            &notices->items[query->backwards ? notices->count - 1 - i : i];
        if (!is_asked_for(query, item))
            continue;
        struct notice notice;
        struct error error;
        enum file_status loaded =
            notices_load(client->service->config->state_dir, item, &notice, &error);
        if (loaded == FILE_READ)
            visit(client, query, &notice);
        else if (loaded != FILE_MISSING)
            client_fail(client, &error);
        notices_release(&notice);
        found |= loaded == FILE_READ;
        if (loaded > FILE_MISSING ||
            (client->out.len >= CLIENT_PENDING_OCTETS && !client_flush(client)))
            return CATALOG_FAILED;
    }
    return found ? CATALOG_FOUND : CATALOG_NONE;
}

enum catalog_status local_walk(struct client *client, const struct query *query)
{
    struct notices notices;
    enum catalog_status status = list_notices(client, &notices);
    if (status == CATALOG_FOUND)
        status = walk(client, query, &notices);
    notices_free(&notices);
    return status;
}
