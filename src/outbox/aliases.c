#include "outbox/aliases.h"

#include "article/json.h"
#include "base/file.h"
#include "nntp/address.h"
#include "outbox/record.h"

#include <string.h>

bool aliases_add(struct aliases *aliases, struct span address)
{
    if (!address_is_mailbox(address) || span_is(address, aliases->addresses[0]))
        return false;
    size_t newer = 0;
    while (newer < ALIASES_KEPT - 1 && !span_is(address, aliases->addresses[newer]))
        newer++;
    memmove(aliases->addresses + 1, aliases->addresses, newer * sizeof aliases->addresses[0]);
    SPAN_COPY(aliases->addresses[0], address);
    return true;
}

bool aliases_load(const char *state_dir, struct aliases *aliases, struct error *error)
{
    memset(aliases, 0, sizeof *aliases);
    struct path path = path_make("%s/outbox/aliases", state_dir);
    json_t *object;
    enum file_status status = record_read(path.text, &object, error);
    const json_t *addresses = json_object_get(object, "addresses");
    for (size_t i = json_array_size(addresses); i > 0; i--)
        aliases_add(aliases, json_span(json_array_get(addresses, i - 1)));
    json_decref(object);
    return status == FILE_READ || status == FILE_MISSING;
}

bool aliases_save(const char *state_dir, const struct aliases *aliases, struct error *error)
{
    struct path folder = path_make("%s/outbox", state_dir),
                path = path_make("%s/aliases", folder.text);
    json_t *addresses = mem_checked(json_array());
    for (size_t i = 0; i < ALIASES_KEPT && aliases->addresses[i][0]; i++)
        json_array_append_new(addresses, json_string(aliases->addresses[i]));
    bool saved = file_make_folder(folder.text, error) &&
                 record_write(path.text, json_pack("{sO}", "addresses", addresses), error);
    json_decref(addresses);
    return saved;
}
