#include "ctl/reading.h"

#include "action/output.h"
#include "base/commands.h"
#include "ctl/ctl.h"
#include "private/opening.h"

bool reading_start(struct reading *reading, const struct invocation *run, bool with_private,
                   struct error *error)
{
    static const struct style for_terminal = {.utf8_headers = true, .is_printed = true};
    if (with_private)
        reading->key = opening_unlock(&run->config, true, error);
    reading->catalog =
        (struct catalog){&run->config, &run->log, &for_terminal, .reading_key = reading->key};
    return !with_private || reading->key;
}

void reading_end(struct reading *reading)
{
    catalog_close(&reading->catalog);
    reading_key_free(reading->key);
}

/* Fails for a private article that no key would show. */
static bool ask_if_private(const char *state_dir, const struct msgid *id, bool *is_private,
                           struct error *error)
{
    enum mail_state state;
    if (!opening_state(state_dir, id, is_private, &state, error))
        return false;
    *is_private = *is_private && state != MAIL_DELETED;
    if (*is_private && state == MAIL_WAITING)
        return error_set(error, EX_DATAERR, "%s is private and still sealed; run: %s private open",
                         msgid_format(id).text, commands_ctl());
    if (*is_private && state != MAIL_OPENED)
        return error_set(error, EX_DATAERR,
                         "%s is private and unreadable: it is noise, or its sender is forged",
                         msgid_format(id).text);
    return true;
}

bool reading_render(const struct invocation *run, const struct msgid *id, struct renderer *renderer,
                    struct error *error)
{
    struct reading reading = {0};
    enum catalog_status status = CATALOG_FAILED;
    bool is_private;
    *renderer = (struct renderer){0};
    if (ask_if_private(run->config.state_dir, id, &is_private, error) &&
        reading_start(&reading, run, is_private, error))
        status = catalog_render(&reading.catalog, id, renderer, error);
    reading_end(&reading);
    return status == CATALOG_FOUND ||
           (status == CATALOG_NONE && output_not_held(msgid_format(id).text, error));
}

bool reading_find_person(const struct invocation *run, struct span typed, struct who *who,
                         struct error *error)
{
    if (who_resolve(&run->config, NULL, typed, who, error))
        return true;
    struct reading reading = {0};
    bool found = error->status == EX_NOPERM && reading_start(&reading, run, true, error) &&
                 who_resolve(&run->config, reading.key, typed, who, error);
    reading_end(&reading);
    return found;
}
