#include "ctl/ctl.h"

#include "article/json.h"
#include "base/caller.h"
#include "base/commands.h"
#include "base/plural.h"
#include "ctl/output.h"
#include "ctl/reading.h"
#include "files/name.h"
#include "files/save.h"

static void list_saved(struct output_list *list, const char *path, const struct loaded *loaded)
{
    json_t *object =
        list->json
            ? mem_checked(json_pack("{so ss sI}", "path", json_clean_string(span_of(path)), "type",
                                    loaded->type.media, "octets", (json_int_t)loaded->octets.len))
            : NULL;
    output_add(list, object, "%s", path);
}

static bool save_one(const struct invocation *run, const struct attached *file,
                     struct output_list *list, struct error *error)
{
    struct loaded loaded;
    char *path = NULL;
    if (attached_load(run->config.state_dir, file, &loaded, error)) {
        bool before = caller_act(true);
        path = save_file(run->args[1], &loaded, error);
        caller_act(before);
    }
    bool saved = path != NULL;
    if (saved && name_has_path(span_of(file->stated_name)))
        log_notice(&run->log, "the name of file %zu has a path, which is not used", file->number);
    if (saved)
        list_saved(list, path, &loaded);
    free(path);
    attached_release(&loaded);
    return saved || error_wrap(error, "cannot save file %zu", file->number);
}

/* One bad file keeps no other from the user.  Returns the status of the last failure. */
static int save_all(const struct invocation *run, const struct msgid *id,
                    const struct rendering *rendering)
{
    struct output_list list = {.json = run->json};
    struct msgid_text name = msgid_format(id);
    struct error error;
    int status = EX_OK;
    if (rendering->unfetched_count) {
        log_error(&run->log, "%s not been fetched; run: %s --article '%s'",
                  plural_of(rendering->unfetched_count, "file has", "files have").text,
                  commands_pull(), name.text);
        status = EX_DATAERR;
    } else if (!rendering->file_count) {
        log_error(&run->log, "%s has no files", name.text);
        status = EX_DATAERR;
    }
    for (size_t i = 0; i < rendering->file_count; i++)
        if (!save_one(run, &rendering->files[i], &list, &error))
            status = log_failure(&run->log, &error);
    output_finish(&list, true);
    return status;
}

static bool save(struct invocation *run, struct error *error)
{
    struct msgid id;
    struct renderer renderer = {0};
    bool read = (*run->args[1] || error_set(error, EX_USAGE, "save needs the name of a folder")) &&
                output_read_id(run->args[0], &id, error) &&
                reading_render(run, &id, &renderer, error);
    if (read)
        run->status = save_all(run, &id, &renderer.rendering);
    render_free(&renderer);
    return read;
}

const struct program ctl_save = {
    CTL_PROGRAM,
    "save",
    "ID DIR",
    "Writes an article's files to DIR, and prints their paths. Nothing is overwritten.",
    .min_args = 2,
    .max_args = 2,
    .has_json = true,
    .run = save};
