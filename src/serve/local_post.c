#include "serve/local_post.h"

#include "files/budget.h"
#include "render/local.h"

#include <inttypes.h>

struct destinations {
    bool commands, outbox, others;
};

static struct destinations destinations_of(const struct decoded *head)
{
    struct destinations found = {0};
    for (struct span rest = buf_span(&head->newsgroups), field, name;
         span_next_field(&rest, ',', &field);)
        while (span_next_word(&field, &name)) {
            bool is_commands = span_is_nocase(name, ANSWERS_GROUP);
            bool is_outbox = span_is_nocase(name, OUTBOX_GROUP);
            found.commands |= is_commands;
            found.outbox |= is_outbox;
            found.others |= !is_commands && !is_outbox;
        }
    return found;
}

bool local_post_is_meant(const struct decoded *head)
{
    struct destinations named = destinations_of(head);
    return named.commands || named.outbox;
}

static bool drop(const struct client *client, const struct outbox_item *item, struct buf *receipt,
                 struct error *error)
{
    const struct config *config = client->service->config;
    struct queued queued;
    bool dropped = outbox_load(config->state_dir, item, &queued, error) == FILE_READ &&
                   (!queued.sealed.len || client->reading_key ||
                    error_set(error, EX_NOPERM, "log in with AUTHINFO to drop a private draft")) &&
                   outbox_withdraw(config->state_dir, item, error);
    if (dropped)
        buf_printf(receipt, "draft %" PRIu32 " is dropped%s", item->number,
                   queued_is_signed(&queued) && item->place != OUTBOX_REFUSED
                       ? "; it has been offered, so a node may have it"
                       : "");
    /* The draft is gone, whatever becomes of its files; a pull sweeps them too. */
    struct error trouble;
    if (dropped && queued.blobs.len && !budget_sweep(config, &trouble))
        log_failure(client->service->log, &trouble);
    queued_free(&queued);
    return dropped;
}

static bool cancel_draft(const struct client *client, const struct decoded *head,
                         struct buf *receipt, struct error *error)
{
    struct span rest = buf_span(&head->control), verb, target;
    struct msgid id;
    if (!span_next_word(&rest, &verb) || !span_is_nocase(verb, "cancel"))
        return error_set(error, EX_DATAERR,
                         OUTBOX_GROUP " takes only cancels; to change a draft, cancel it and post "
                                      "again in its own group");
    uint32_t number = span_next_word(&rest, &target) && msgid_parse(target, &id)
                          ? local_read_id(OUTBOX_GROUP, &id)
                          : 0;
    if (!number)
        return error_set(error, EX_DATAERR, "that is no article of " OUTBOX_GROUP);
    struct outbox_list drafts;
    bool done = outbox_list(client->service->config->state_dir, &drafts, error);
    const struct outbox_item *item = outbox_find(&drafts, number);
    if (done && !item)
        error_set(error, EX_DATAERR,
                  "draft %" PRIu32 " has been sent or dropped; cancel the article in its own group",
                  number);
    done = done && item && drop(client, item, receipt, error);
    outbox_list_free(&drafts);
    return done;
}

bool local_post_run(const struct client *client, const struct decoded *head, struct buf *receipt,
                    struct error *error)
{
    struct destinations named = destinations_of(head);
    if (named.others || named.commands == named.outbox)
        return error_set(error, EX_DATAERR, "a cross-post with %s is refused; name one group",
                         named.commands ? ANSWERS_GROUP : OUTBOX_GROUP);
    return (named.commands ? local_post_command : cancel_draft)(client, head, receipt, error);
}
