#include "catalog/inquiry.h"

#include "base/clock.h"
#include "private/mailbox.h"

enum { SESSION_MILLISECONDS = 50 };

void catalog_close(struct catalog *catalog)
{
    choices_free(&catalog->choices);
    filter_channels_free(&catalog->channels);
}

bool inquiry_should_pause(const struct inquiry *inquiry)
{
    return clock_ticks() >= inquiry->deadline;
}

bool inquiry_run(struct catalog *catalog, struct inquiry_work work, struct error *error)
{
    const char *state_dir = catalog->config->state_dir;
    struct inquiry inquiry = {.catalog = catalog,
                              .local = {.viewer = &inquiry.viewer, .commands = catalog->commands}};
    bool sound =
        viewer_load_again(&inquiry.viewer, &catalog->choices, catalog->config, catalog->log, error);
    if (sound)
        filter_cache_borrow(inquiry.viewer.filters, &catalog->channels);
    inquiry.viewer.reading_key = catalog->reading_key;
    if (!catalog->for_newsreader)
        *inquiry.viewer.user_address = '\0';
    for (bool more = true; sound && more;) {
        inquiry.spool = inquiry.local.spool = spool_open_to_read(state_dir, error);
        inquiry.deadline = clock_ticks() + SESSION_MILLISECONDS;
        more = inquiry.spool && work.step(&inquiry, work.context);
        sound = inquiry.spool && spool_close(inquiry.spool, error) &&
                inquiry.local.error.status == EX_OK &&
                (!work.after || work.after(work.context, more, error));
    }
    sound = local_end(&inquiry.local, error) && sound;
    struct error trouble;
    if (catalog->for_newsreader && inquiry.local.mail_seen &&
        !mailbox_note_seen(state_dir, inquiry.local.mail_seen, &trouble))
        log_detail(catalog->log, "%s", trouble.text);
    viewer_free(&inquiry.viewer);
    return sound;
}
