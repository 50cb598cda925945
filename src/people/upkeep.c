#include "people/upkeep.h"

#include "article/json.h"
#include "base/limits.h"
#include "base/lock.h"
#include "base/stored.h"

#include <unistd.h>

static const struct stored_format format = {
    "version", 1, 4 << 20,
    "remove it, and repeat any claim or release of a name that was under way"};

static json_t *part_of(json_t *file, const char *name)
{
    if (!json_is_object(json_object_get(file, name)))
        json_object_set_new(file, name, json_object());
    return json_object_get(file, name);
}

bool upkeep_load(struct upkeep *upkeep, const char *state_dir, const struct key *user,
                 struct error *error)
{
    struct path path = path_make("%s/upkeep", state_dir);
    struct error cause;
    *upkeep = (struct upkeep){.user = *user};
    enum stored_status status = stored_read(path.text, &format, &upkeep->file, &cause);
    if (!span_is(json_member_span(upkeep->file, "key"), key_format(user).text)) {
        json_decref(upkeep->file);
        upkeep->file = mem_checked(json_pack("{ss}", "key", key_format(user).text));
    }
    upkeep->groups = part_of(upkeep->file, "groups");
    upkeep->claims = part_of(upkeep->file, "claims");
    if (status == STORED_READ || status == STORED_MISSING)
        return true;
    *error = cause;
    return false;
}

void upkeep_free(struct upkeep *upkeep)
{
    json_decref(upkeep->file);
    *upkeep = (struct upkeep){0};
}

static bool change_locked(const char *state_dir, const struct key *user, upkeep_changer *change,
                          void *context, struct error *error)
{
    struct upkeep upkeep;
    bool done = upkeep_load(&upkeep, state_dir, user, error);
    json_t *before = json_deep_copy(upkeep.file);
    struct path path = path_make("%s/upkeep", state_dir);
    done =
        done && change(context, &upkeep, error) &&
        (json_equal(before, upkeep.file) || stored_write(path.text, &format, upkeep.file, error));
    json_decref(before);
    upkeep_free(&upkeep);
    return done;
}

/* The lock is on the folder of the keys, which is there whenever there is a user. */
bool upkeep_change(const char *state_dir, const struct key *user, upkeep_changer *change,
                   void *context, struct error *error)
{
    int lock = lock_path(path_make("%s/keys", state_dir).text, true, LOCK_EXCLUSIVE,
                         LIMIT_LOCK_SECONDS, error);
    bool done = lock >= 0 && change_locked(state_dir, user, change, context, error);
    if (lock >= 0)
        close(lock);
    return done;
}

int64_t upkeep_time(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_within(value, 0, INT64_C(253402300799)) ? json_integer_value(value) : 0;
}
