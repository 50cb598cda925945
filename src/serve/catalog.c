#include "serve/catalog.h"

#include "base/clock.h"
#include "identity/identity.h"
#include "nntp/wildmat.h"
#include "outbox/aliases.h"
#include "render/about.h"
#include "render/access.h"
#include "render/render.h"
#include "serve/local.h"

#include <stdio.h>

/* A session ends once it has lasted this long, or there is enough to send. */
enum { SESSION_MILLISECONDS = 50 };

static const char *state_dir(const struct client *client)
{
    return client->service->config->state_dir;
}

static enum catalog_status failed(struct client *client, const struct error *error)
{
    client_fail(client, error);
    return CATALOG_FAILED;
}

/* A key or an address that cannot be read is no reason to withhold the news. */
static struct style style_of(const struct client *client)
{
    struct style style = client->service->style;
    struct aliases aliases;
    struct error error;
    enum identity_status key =
        identity_public(state_dir(client), IDENTITY_AUTHOR, &style.user, &error);
    style.has_user = key == IDENTITY_FOUND;
    if (style.has_user && aliases_load(state_dir(client), &aliases, &error))
        snprintf(style.user_address, sizeof style.user_address, "%s", aliases.addresses[0]);
    else if (key != IDENTITY_MISSING)
        log_detail(client->service->log, "%s", error.text);
    return style;
}

static struct listing listing_of(const struct client *client, struct spool *spool,
                                 const struct group *group)
{
    return (struct listing){.id = group->id,
                            .name = rendering_group_name(&client->service->style, group->id.text),
                            .count = group->count,
                            .low = overview_low(spool, group),
                            .high = group->high,
                            .created = group->created};
}

enum catalog_status catalog_find(struct client *client, struct span name, struct listing *listing)
{
    if (span_is(name, LOCAL_GROUP))
        return local_find(client, listing);
    struct error error;
    struct spool *spool = spool_open_to_read(state_dir(client), &error);
    if (!spool)
        return failed(client, &error);
    const struct group *group = access_find(spool, name);
    enum catalog_status status = group ? CATALOG_FOUND : CATALOG_NONE;
    if (group)
        *listing = listing_of(client, spool, group);
    return spool_close(spool, &error) ? status : failed(client, &error);
}

static void add_listing(struct listings *listings, const struct listing *listing)
{
    listings->items = mem_grow(listings->items, listings->count, sizeof *listing);
    listings->items[listings->count++] = *listing;
}

/* A listing of groups, which may take several sessions. */
struct survey {
    const struct client *client;
    struct span wildmat;
    struct style style;
    struct group_id after;
    struct listings *listings;
};

static void consider(const struct survey *survey, struct spool *spool, struct group *group)
{
    struct group_id name = rendering_group_name(&survey->style, group->id.text);
    if (!wildmat_match(survey->wildmat, span_of(name.text)))
        return;
    struct listing listing = listing_of(survey->client, spool, group);
    listing.status = access_status(
        spool, group, survey->style.has_user ? &survey->style.user : NULL, clock_now());
    about_add_title(&listing.title, groups_manifest(spool, group));
    add_listing(survey->listings, &listing);
}

/* Says whether there may be more. */
static bool survey_some(struct survey *survey, struct spool *spool)
{
    /* Gnus asks for each of its groups by name. */
    struct group *group = access_find(spool, survey->wildmat);
    if (group) {
        consider(survey, spool, group);
        return false;
    }
    int64_t deadline = clock_ticks() + SESSION_MILLISECONDS;
    while ((group = access_next(spool, survey->after.text))) {
        consider(survey, spool, group);
        survey->after = group->id;
        if (clock_ticks() >= deadline)
            return true;
    }
    return false;
}

enum catalog_status catalog_list(struct client *client, struct span wildmat,
                                 struct listings *listings)
{
    struct survey survey = {client, wildmat, style_of(client), .listings = listings};
    struct error error;
    *listings = (struct listings){0};
    for (bool more = true; more;) {
        struct spool *spool = spool_open_to_read(state_dir(client), &error);
        more = spool && survey_some(&survey, spool);
        if (!spool || !spool_close(spool, &error))
            return failed(client, &error);
    }
    struct listing local;
    enum catalog_status status =
        wildmat_match(wildmat, SPAN(LOCAL_GROUP)) ? local_find(client, &local) : CATALOG_NONE;
    if (status == CATALOG_FOUND) {
        buf_add_text(&local.title, LOCAL_TITLE);
        add_listing(listings, &local);
    }
    return status == CATALOG_FAILED ? status : CATALOG_FOUND;
}

void catalog_free(struct listings *listings)
{
    for (size_t i = 0; i < listings->count; i++)
        buf_free(&listings->items[i].title);
    free(listings->items);
    *listings = (struct listings){0};
}

/* A query of the spool, which may take several sessions. */
struct walk {
    struct client *client;
    const struct query *query;
    struct renderer renderer;
    uint32_t next;
    int64_t deadline;
    bool found, more;
};

static bool visit_row(void *context, const struct overview *row)
{
    struct walk *walk = context;
    const struct query *query = walk->query;
    if (row->number < query->range.from || row->number > query->range.to)
        return false;
    struct item item = {row->number, row->id, row->arrived, NULL};
    if (query->depth != DEPTH_NUMBER) {
        render_row(&walk->renderer, row, query->depth == DEPTH_BODY);
        item.rendering = &walk->renderer.rendering;
    }
    query->visit(walk->client, &item, query->context);
    walk->found = true;
    if (query->first_only)
        return false;
    walk->next = query->backwards ? row->number - 1 : row->number + 1;
    walk->more = walk->client->out.len >= CLIENT_PENDING_OCTETS || clock_ticks() >= walk->deadline;
    return !walk->more;
}

static void walk_rows(struct walk *walk, struct spool *spool)
{
    const struct query *query = walk->query;
    struct group *group = groups_find(spool, span_of(query->group));
    if (!group || group->removed)
        return;
    walk->deadline = clock_ticks() + SESSION_MILLISECONDS;
    if (query->depth != DEPTH_NUMBER)
        render_enter(&walk->renderer, spool, group);
    (query->backwards ? overview_walk_back : overview_walk)(spool, group, walk->next, visit_row,
                                                            walk);
}

static void visit_by_id(struct walk *walk, struct spool *spool)
{
    struct item item = {.rendering = &walk->renderer.rendering};
    walk->found = render_by_id(&walk->renderer, spool, &walk->query->id, true);
    if (!walk->found)
        return;
    item.id = msgid_of(buf_span(&item.rendering->fields[FIELD_MESSAGE_ID]));
    walk->query->visit(walk->client, &item, walk->query->context);
}

static enum catalog_status walk_spool(struct walk *walk)
{
    struct error error;
    do {
        walk->more = false;
        struct spool *spool = spool_open_to_read(state_dir(walk->client), &error);
        if (spool)
            (walk->query->group ? walk_rows : visit_by_id)(walk, spool);
        if (!spool || !spool_close(spool, &error))
            return failed(walk->client, &error);
        if (walk->more && !client_flush(walk->client))
            return CATALOG_FAILED;
    } while (walk->more);
    return walk->found ? CATALOG_FOUND : CATALOG_NONE;
}

enum catalog_status catalog_walk(struct client *client, const struct query *query)
{
    if (query->group && span_is(span_of(query->group), LOCAL_GROUP))
        return local_walk(client, query);
    struct style style = query->depth == DEPTH_NUMBER ? client->service->style : style_of(client);
    struct walk walk = {client, query, .renderer.style = &style,
                        .next = query->backwards ? query->range.to : query->range.from};
    enum catalog_status status = walk_spool(&walk);
    render_free(&walk.renderer);
    return status == CATALOG_NONE && !query->group ? local_walk(client, query) : status;
}
