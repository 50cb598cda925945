#include "serve/commands.h"

#include "base/limits.h"
#include "draft/draft.h"
#include "serve/local_post.h"

/* A post whose headers cannot be read is left to draft_submit, which says why. */
static bool take_post(const struct client *client, struct span raw, struct buf *said,
                      struct error *error)
{
    const struct draft_sender sender = {DRAFT_FROM_READER, .key = client->reading_key};
    struct decoded head;
    struct draft_receipt receipt = {0};
    bool is_local = decode_head(raw, &head, error) && local_post_is_meant(&head);
    bool taken = is_local ? local_post_run(client, &head, said, error)
                          : draft_submit(client->service->config, &sender, raw, &receipt, error);
    buf_add_text(said, receipt.text);
    decode_free(&head);
    return taken;
}

void command_post(struct client *client, const struct request *request)
{
    (void)request;
    struct buf raw = {0}, receipt = {0};
    struct error error = {0};
    client_reply(client, "340 send the article");
    enum wire_status status = client_read_block(client, LIMIT_POST_OCTETS, &raw);
    if (status == WIRE_TOO_LONG)
        draft_too_large(&error);
    if (status == WIRE_DONE && take_post(client, buf_span(&raw), &receipt, &error)) {
        client_reply(client, "240 %s", buf_text(&receipt));
    } else if (error.status == EX_NOPERM) {
        client_reply(client, "480 %s", error.text);
    } else if (status != WIRE_MORE) {
        /* What is wrong with a post is for its writer, and may quote it. */
        if (error.status != EX_DATAERR)
            log_failure(client->service->log, &error);
        client_reply(client, "441 %s", error.text);
    }
    buf_free(&receipt);
    buf_free(&raw);
}
