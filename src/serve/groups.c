/* The commands that select and list groups (RFC 3977 sections 6.1, 7.3, 7.4 and 7.6). */
#include "serve/commands.h"

#include "article/marks.h"
#include "base/clock.h"
#include "catalog/starters.h"
#include "nntp/wildmat.h"
#include "serve/arguments.h"
#include "serve/lookup.h"

#include <inttypes.h>

static bool select_group(struct client *client, struct span name)
{
    struct group_summary group;
    enum catalog_status status = lookup_group(client, name, &group);
    if (status == CATALOG_NONE)
        client_reply(client, span_has(name, '@')
                                 ? "411 no such group is held"
                                 : "411 no such group is held, or several are; LIST has their IDs");
    if (status != CATALOG_FOUND)
        return false;
    if (group.needs_login) {
        client_reply(client, "480 log in with AUTHINFO to read what is private");
        return false;
    }
    client->group = group.id;
    client->current = group.count ? group.low : 0;
    client_reply(client, "211 %u %u %u %s", (unsigned)group.count, (unsigned)group.low,
                 (unsigned)group.high, group.name.text);
    return true;
}

void command_group(struct client *client, const struct request *request)
{
    select_group(client, request->args[0]);
}

static void add_number(struct client *client, const struct item *item, void *context)
{
    (void)context;
    buf_printf(&client->out, "%u\r\n", (unsigned)item->number);
}

void command_listgroup(struct client *client, const struct request *request)
{
    struct query query = {client->group.text, .range = {0, UINT32_MAX}};
    if (request->count == 2 && !arguments_range(request->args[1], &query.range))
        client_reply(client, "501 that is no range");
    else if (!request->count && !*client->group.text)
        client_reply(client, "412 no group is selected");
    else if (select_group(client, request->count ? request->args[0] : span_of(query.group)) &&
             lookup_articles(client, query, add_number, NULL) != CATALOG_FAILED)
        client_reply(client, ".");
}

static void add_active(struct buf *out, const struct group_summary *group)
{
    buf_printf(out, "%s %u %u %c\r\n", group->name.text, (unsigned)group->high,
               (unsigned)group->low, group->status);
}

static void add_times(struct buf *out, const struct group_summary *group)
{
    struct span creator = group_id_fingerprint(span_of(group->id.text));
    buf_printf(out, "%s %" PRId64 " %.*s@" MARK_DOMAIN "\r\n", group->name.text, group->created,
               SPAN_ARG(creator.len ? creator : SPAN("notices")));
}

static void add_description(struct buf *out, const struct group_summary *group)
{
    buf_printf(out, "%s\t", group->name.text);
    standing_add_warning(out, group->standing);
    buf_printf(out, "%s\r\n", group->title.len ? buf_text(&group->title) : "No description");
}

/* An absent wildmat matches all.  False if it has had to answer the reader. */
static bool find_groups(struct client *client, struct span wildmat, struct group_summaries *groups)
{
    if (!wildmat.data || wildmat_is_valid(wildmat))
        return lookup_groups(client, wildmat.data ? wildmat : SPAN("*"), groups);
    client_reply(client, "501 that is no wildmat");
    return false;
}

static void list_groups(struct client *client, int code, struct span wildmat, int64_t since,
                        void (*add)(struct buf *out, const struct group_summary *group))
{
    struct group_summaries groups = {0};
    if (find_groups(client, wildmat, &groups)) {
        client_reply(client, "%d groups follow", code);
        for (size_t i = 0; i < groups.count; i++)
            if (groups.items[i].created >= since)
                add(&client->out, &groups.items[i]);
        client_reply(client, ".");
    }
    catalog_free(&groups);
}

void command_list_active(struct client *client, const struct request *request)
{
    list_groups(client, 215, request->args[0], INT64_MIN, add_active);
}

void command_list_times(struct client *client, const struct request *request)
{
    list_groups(client, 215, request->args[0], INT64_MIN, add_times);
}

void command_list_newsgroups(struct client *client, const struct request *request)
{
    list_groups(client, 215, request->args[0], INT64_MIN, add_description);
}

void command_list_subscriptions(struct client *client, const struct request *request)
{
    struct group_summaries groups = {0};
    if (find_groups(client, request->args[0], &groups)) {
        starters_narrow(&client->catalog, &groups);
        client_reply(client, "215 groups to start with follow");
        for (size_t i = 0; i < groups.count; i++)
            buf_printf(&client->out, "%s\r\n", groups.items[i].name.text);
        client_reply(client, ".");
    }
    catalog_free(&groups);
}

static bool read_since(struct client *client, const struct span *args, int64_t *since)
{
    bool valid = arguments_time(args[0], args[1], args[2], clock_now(), since);
    if (!valid)
        client_reply(client, "501 give the time as yyyymmdd hhmmss GMT");
    return valid;
}

void command_newgroups(struct client *client, const struct request *request)
{
    int64_t since;
    if (read_since(client, request->args, &since))
        list_groups(client, 231, SPAN("*"), since, add_active);
}

static void add_if_new(struct client *client, const struct item *item, void *since)
{
    if (item->arrived >= *(const int64_t *)since)
        buf_printf(&client->out, "%s\r\n", msgid_format(&item->id).text);
}

void command_newnews(struct client *client, const struct request *request)
{
    int64_t since;
    struct group_summaries groups = {0};
    if (read_since(client, request->args + 1, &since) &&
        find_groups(client, request->args[0], &groups)) {
        client_reply(client, "230 Message-IDs follow");
        /* Whole groups are read, since our clock may have been set back between two arrivals. */
        struct query query = {.groups = &groups, .range = {0, UINT32_MAX}};
        if (lookup_articles(client, query, add_if_new, &since) != CATALOG_FAILED)
            client_reply(client, ".");
    }
    catalog_free(&groups);
}
