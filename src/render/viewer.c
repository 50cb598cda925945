#include "render/viewer.h"

#include "identity/identity.h"
#include "render/filters.h"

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

bool viewer_load_again(struct viewer *viewer, struct choices *last, const struct config *config,
                       const struct log *log, struct error *error)
{
    *viewer = (struct viewer){
        .state_dir = config->state_dir, .keep = config->keep, .names_group = config->names_group};
    if (!choices_load(last, config->state_dir, error))
        return false;
    viewer->choices = choices_share(last);
    viewer->root_list_group = config->root_list_group;
    viewer->wants_source = config->markdown_source;
    viewer->warnings = config->warnings;
    viewer->filters = filter_cache_new(config->root_list_group);
    load_user(viewer, log);
    viewer->has_private = reading_key_exists(config->state_dir);
    if (config->reader_address)
        snprintf(viewer->user_address, sizeof viewer->user_address, "%s", config->reader_address);
    return true;
}

bool viewer_load(struct viewer *viewer, const struct config *config, const struct log *log,
                 struct error *error)
{
    struct choices none = {0};
    bool loaded = viewer_load_again(viewer, &none, config, log, error);
    choices_free(&none);
    return loaded;
}

bool viewer_keeps(const struct viewer *viewer, const char *group)
{
    return !viewer->keep || choices_keeps(&viewer->choices, viewer->keep, span_of(group));
}

bool viewer_ignores(const struct viewer *viewer, const struct key *key)
{
    return choices_count(&viewer->choices, CHOICE_IGNORED_KEYS) &&
           choices_get(&viewer->choices, CHOICE_IGNORED_KEYS, key_fingerprint(key).text);
}

void viewer_free(struct viewer *viewer)
{
    choices_free(&viewer->choices);
    filter_cache_free(viewer->filters);
    *viewer = (struct viewer){0};
}

const struct key *viewer_key(const struct viewer *viewer)
{
    return viewer->has_user ? &viewer->user : NULL;
}

bool viewer_is(const struct viewer *viewer, const struct key *key)
{
    return viewer->has_user && key_equal(&viewer->user, key);
}
