#include "choices/choices.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/limits.h"
#include "base/lock.h"
#include "base/stored.h"
#include "nntp/wildmat.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const struct stored_format format = {"version", 1, LIMIT_CHOICES_OCTETS,
                                            "restore it from a backup, or move it away to start "
                                            "without contacts, subscriptions and the like"};

static const char *const list_names[CHOICE_LIST_COUNT] = {
    [CHOICE_CONTACTS] = "contacts",
    [CHOICE_KEYS] = "keys",
    [CHOICE_IGNORED_KEYS] = "ignored_keys",
    [CHOICE_IGNORED_THREADS] = "ignored_threads",
    [CHOICE_SUBSCRIBED] = "subscribed",
    [CHOICE_UNSUBSCRIBED] = "unsubscribed",
    [CHOICE_ARCHIVED] = "archived",
    [CHOICE_FORMER_NAMES] = "former_names",
    [CHOICE_FOLLOWED_PEOPLE] = "followed_people",
    [CHOICE_FOLLOWED_GROUPS] = "followed_groups",
    [CHOICE_UNFOLLOWED_GROUPS] = "unfollowed_groups",
    [CHOICE_LOOKED_UP] = "looked_up",
    [CHOICE_ARCHIVED_THREADS] = "archived_threads",
    [CHOICE_TRUSTED_ISSUERS] = "trusted_issuers",
    [CHOICE_DISTRUSTED_ISSUERS] = "distrusted_issuers",
};

void choices_free(struct choices *choices)
{
    json_decref(choices->file);
    *choices = (struct choices){0};
}

struct choices choices_share(const struct choices *choices)
{
    json_incref(choices->file);
    return *choices;
}

static bool maps_to_texts(json_t *list)
{
    for (void *at = json_object_iter(list); at; at = json_object_iter_next(list, at))
        if (!json_is_string(json_object_iter_value(at)))
            return false;
    return !list || json_is_object(list);
}

static bool parse(struct choices *choices, struct span text, const char *path, struct error *error)
{
    if (stored_parse(text, path, &format, &choices->file, error) != STORED_READ)
        return false;
    bool sound = true;
    for (size_t i = 0; i < CHOICE_LIST_COUNT; i++) {
        choices->lists[i] = json_object_get(choices->file, list_names[i]);
        sound = sound && maps_to_texts(choices->lists[i]);
    }
    return sound || stored_damaged(path, &format, error);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool read_open_file(struct choices *choices, int fd, const char *path, struct error *error)
{
    struct choices fresh = {0};
    if (fstat(fd, &fresh.loaded) != 0)
        return error_system(error, EX_IOERR, "cannot read %s", path);
    if (choices->file && is_same_file(&choices->loaded, &fresh.loaded))
        return true;
    struct buf text = {0};
    bool read = file_read_fd(fd, path, LIMIT_CHOICES_OCTETS, &text, error) == FILE_READ &&
                parse(&fresh, buf_span(&text), path, error);
    buf_free(&text);
    choices_free(read ? choices : &fresh);
    if (read)
        *choices = fresh;
    return read;
}

bool choices_load(struct choices *choices, const char *state_dir, struct error *error)
{
    struct path path = path_make("%s/choices", state_dir);
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    bool loaded = true;
    if (fd >= 0) {
        loaded = read_open_file(choices, fd, path.text, error);
        close(fd);
    } else if (errno == ENOENT) {
        choices_free(choices);
    } else {
        loaded = error_system(error, EX_IOERR, "cannot read %s", path.text);
    }
    return loaded;
}

const char *choices_get(const struct choices *choices, enum choice_list list, const char *key)
{
    return json_string_value(json_object_get(choices->lists[list], key));
}

size_t choices_count(const struct choices *choices, enum choice_list list)
{
    return json_object_size(choices->lists[list]);
}

bool choices_next(const struct choices *choices, enum choice_list list, struct choices_entry *entry)
{
    json_t *object = choices->lists[list];
    entry->place =
        entry->place ? json_object_iter_next(object, entry->place) : json_object_iter(object);
    entry->key = json_object_iter_key(entry->place);
    entry->value = json_string_value(json_object_iter_value(entry->place));
    return entry->place != NULL;
}

bool choices_has_group(const struct choices *choices, enum choice_list list, struct span group)
{
    if (!choices->lists[list] || group.len > GROUP_ID_MAX)
        return false;
    struct group_id id;
    SPAN_COPY(id.text, group);
    return choices_get(choices, list, id.text) != NULL;
}

bool choices_keeps(const struct choices *choices, const char *keep, struct span group)
{
    return !choices_has_group(choices, CHOICE_UNSUBSCRIBED, group) &&
           (choices_has_group(choices, CHOICE_SUBSCRIBED, group) ||
            choices_has_group(choices, CHOICE_FOLLOWED_GROUPS, group) ||
            wildmat_match(span_of(keep), group));
}

static void put(json_t *object, const char *key, json_t *value)
{
    mem_checked(json_object_set_new(object, key, mem_checked(value)) == 0 ? object : NULL);
}

bool choices_set(struct choices *choices, enum choice_list list, const char *key, struct span value)
{
    if (!choices->lists[list]) {
        choices->lists[list] = json_object();
        put(choices->file, list_names[list], choices->lists[list]);
    }
    json_t *clean = json_clean_string(value);
    bool changed = !json_equal(json_object_get(choices->lists[list], key), clean);
    put(choices->lists[list], key, clean);
    return changed;
}

bool choices_remove(struct choices *choices, enum choice_list list, const char *key)
{
    return json_object_del(choices->lists[list], key) == 0;
}

bool choices_subscribe(struct choices *choices, const char *group, bool subscribed)
{
    choices_remove(choices, subscribed ? CHOICE_UNSUBSCRIBED : CHOICE_SUBSCRIBED, group);
    return !(subscribed && choices_get(choices, CHOICE_SUBSCRIBED, group)) &&
           choices_set(choices, subscribed ? CHOICE_SUBSCRIBED : CHOICE_UNSUBSCRIBED, group,
                       SPAN(""));
}

static bool save(const struct choices *choices, const char *state_dir, struct error *error)
{
    struct buf text = {0};
    stored_add_json(&text, choices->file);
    struct path path = path_make("%s/choices", state_dir);
    bool saved = text.len <= format.limit
                     ? file_replace(path.text, buf_span(&text), error)
                     : error_set(error, EX_DATAERR, "cannot add to %s: it would pass %d octets",
                                 path.text, LIMIT_CHOICES_OCTETS);
    buf_free(&text);
    return saved;
}

static bool change_locked(const char *state_dir, choices_changer *change, void *context,
                          struct error *error)
{
    struct choices choices = {0};
    if (!choices_load(&choices, state_dir, error))
        return false;
    if (!choices.file)
        choices.file = mem_checked(json_pack("{si}", format.member, format.version));
    bool done = change(context, &choices, error) && save(&choices, state_dir, error);
    choices_free(&choices);
    return done;
}

bool choices_change(const char *state_dir, choices_changer *change, void *context,
                    struct error *error)
{
    if (!file_make_folder(state_dir, error))
        return false;
    int lock = lock_path(path_make("%s/choices.lock", state_dir).text, false, LOCK_EXCLUSIVE,
                         LIMIT_LOCK_SECONDS, error);
    bool done = lock >= 0 && change_locked(state_dir, change, context, error);
    if (lock >= 0)
        close(lock);
    return done;
}
