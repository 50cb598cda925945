#include "serve/commands.h"

#include "base/limits.h"
#include "draft/draft.h"

void command_post(struct client *client, const struct request *request)
{
    (void)request;
    struct buf raw = {0};
    struct draft_receipt receipt;
    struct error error = {0};
    const struct draft_sender sender = {DRAFT_FROM_READER, .key = client->reading_key};
    client_reply(client, "340 send the article");
    enum wire_status status = client_read_block(client, LIMIT_POST_OCTETS, &raw);
    if (status == WIRE_TOO_LONG)
        draft_too_large(&error);
    if (status == WIRE_DONE &&
        draft_submit(client->service->config, &sender, buf_span(&raw), &receipt, &error)) {
        client_reply(client, "240 %s", receipt.text);
    } else if (error.status == EX_NOPERM) {
        client_reply(client, "480 %s", error.text);
    } else if (status != WIRE_MORE) {
        /* What is wrong with a post is for its writer, and may quote it. */
        if (error.status != EX_DATAERR)
            log_failure(client->service->log, &error);
        client_reply(client, "441 %s", error.text);
    }
    buf_free(&raw);
}
