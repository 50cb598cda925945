#include "serve/inquiry.h"

#include "base/clock.h"
#include "private/mailbox.h"

enum { SESSION_MILLISECONDS = 50 };

bool inquiry_should_pause(const struct inquiry *inquiry)
{
    return inquiry->client->out.len >= CLIENT_PENDING_OCTETS || clock_ticks() >= inquiry->deadline;
}

bool inquiry_run(struct client *client, inquiry_step *step, void *context)
{
    const struct service *service = client->service;
    struct inquiry inquiry = {.client = client, .local.viewer = &inquiry.viewer};
    struct error error;
    bool sound =
        viewer_load_again(&inquiry.viewer, &client->choices, service->config, service->log, &error);
    inquiry.viewer.reading_key = client->reading_key;
    for (bool more = true; sound && more;) {
        inquiry.spool = inquiry.local.spool =
            spool_open_to_read(service->config->state_dir, &error);
        inquiry.deadline = clock_ticks() + SESSION_MILLISECONDS;
        more = inquiry.spool && step(&inquiry, context) && inquiry.local.error.status == EX_OK;
        sound = inquiry.spool && spool_close(inquiry.spool, &error);
        more = more && sound && client_flush(client);
    }
    sound = local_end(&inquiry.local, &error) && sound;
    struct error trouble;
    if (inquiry.local.mail_seen &&
        !mailbox_note_seen(service->config->state_dir, inquiry.local.mail_seen, &trouble))
        log_detail(service->log, "%s", trouble.text);
    viewer_free(&inquiry.viewer);
    if (!sound)
        client_fail(client, &error);
    return sound && !client->lost;
}
