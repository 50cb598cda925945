#include "cursor/last_pull.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/stored.h"

#include <string.h>

enum { FORGET_AFTER_DAYS = 90 };

static const struct stored_format format = {"version", 1, 64 << 20, "the next pull replaces it"};

json_t *last_pull_load(const char *state_dir)
{
    struct path path = path_make("%s/last-pull", state_dir);
    json_t *record;
    struct error ignored;
    bool read = stored_read(path.text, &format, &record, &ignored) == STORED_READ;
    if (read && json_is_object(json_object_get(record, "peers")))
        return record;
    json_decref(record);
    return mem_checked(json_pack("{s{}}", "peers"));
}

bool last_pull_save(json_t *record, const char *state_dir, struct error *error)
{
    struct path path = path_make("%s/last-pull", state_dir);
    return stored_write(path.text, &format, record, error);
}

static const char *text_in(const json_t *row, const char *name)
{
    const char *text = json_string_value(json_object_get(row, name));
    return text ? text : "";
}

struct last_pull_entry last_pull_find(const json_t *record, const char *address)
{
    const json_t *row = json_object_get(json_object_get(record, "peers"), address);
    return (struct last_pull_entry){.tried = json_integer_value(json_object_get(row, "tried")),
                                    .completed =
                                        json_integer_value(json_object_get(row, "completed")),
                                    .failed = json_integer_value(json_object_get(row, "failed")),
                                    .result = text_in(row, "result"),
                                    .error = text_in(row, "error")};
}

void last_pull_note(json_t *record, const char *address, int64_t now, const char *result,
                    const char *error)
{
    json_t *peers = json_object_get(record, "peers"), *row;
    const char *other;
    void *next;
    json_object_foreach_safe(peers, next, other, row)
    {
        if (strcmp(other, address) != 0 &&
            last_pull_find(record, other).tried < now - FORGET_AFTER_DAYS * DAY)
            json_object_del(peers, other);
    }
    if (!json_is_object(json_object_get(peers, address)))
        json_object_set_new(peers, address, json_object());
    row = json_object_get(peers, address);
    json_object_set_new(row, "tried", json_integer(now));
    json_object_set_new(row, "result", json_string(result));
    if (strcmp(result, "complete") == 0)
        json_object_set_new(row, "completed", json_integer(now));
    if (error) {
        json_object_set_new(row, "failed", json_integer(now));
        json_object_set_new(row, "error", json_clean_string(span_of(error)));
    }
}
