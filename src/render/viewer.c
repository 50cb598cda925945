#include "render/viewer.h"

#include "identity/identity.h"

#include <stdio.h>

/* A key or an address that cannot be read is no reason to withhold the news. */
static void load_user(struct viewer *viewer, const struct log *log)
{
    struct aliases aliases;
    struct error error;
    enum identity_status key =
        identity_public(viewer->state_dir, IDENTITY_AUTHOR, &viewer->user, &error);
    viewer->has_user = key == IDENTITY_FOUND;
    if (viewer->has_user && aliases_load(viewer->state_dir, &aliases, &error))
        snprintf(viewer->user_address, sizeof viewer->user_address, "%s", aliases.addresses[0]);
    else if (key != IDENTITY_MISSING)
        log_detail(log, "%s", error.text);
}

bool viewer_load(struct viewer *viewer, const struct config *config, const struct log *log,
                 struct error *error)
{
    (void)error;
    *viewer = (struct viewer){.state_dir = config->state_dir};
    viewer->wants_source = config->markdown_source;
    load_user(viewer, log);
    viewer->has_private = reading_key_exists(config->state_dir);
    if (config->reader_address)
        snprintf(viewer->user_address, sizeof viewer->user_address, "%s", config->reader_address);
    return true;
}

void viewer_free(struct viewer *viewer)
{
    *viewer = (struct viewer){0};
}

const struct key *viewer_key(const struct viewer *viewer)
{
    return viewer->has_user ? &viewer->user : NULL;
}
