#include "ctl/ctl.h"

#include "article/json.h"
#include "base/text.h"
#include "ctl/output.h"
#include "render/about.h"
#include "render/access.h"

static json_t *as_json(const struct group *group, const struct manifest *manifest)
{
    struct key_text owner = key_format(&manifest->owner);
    return json_pack("{ss ss ss? so ss sO}", "id", group->id.text, "type",
                     manifest_type_name(manifest->type), "owner",
                     manifest->has_owner ? owner.text : NULL, "title",
                     json_clean_string(manifest_title(manifest)), "manifest_id",
                     msgid_format(&manifest->id).text, "manifest", manifest->json);
}

static bool describe(struct spool *spool, struct span name, bool json, struct buf *out)
{
    struct group *group = groups_find(spool, name);
    if (!group)
        group = access_find(spool, name);
    const struct manifest *manifest = groups_manifest(spool, group);
    if (!manifest)
        return false;
    if (json) {
        json_t *object = mem_checked(as_json(group, manifest));
        char *text = mem_checked(json_dumps(object, JSON_ENSURE_ASCII));
        buf_printf(out, "%s\n", text);
        free(text);
        json_decref(object);
    } else {
        about_add_text(out, spool, span_of(group->id.text), manifest);
    }
    return true;
}

static bool print_group(const struct invocation *run, bool json, struct error *error)
{
    struct buf text = {0}, shown = {0};
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    bool found = spool && describe(spool, span_of(run->args[0]), json, &text);
    bool done = spool && spool_close(spool, error) &&
                (found || error_set(error, EX_DATAERR,
                                    "no single group %s is held; " CTL_PROGRAM " groups lists them",
                                    run->args[0]));
    text_add_lines(&shown, buf_span(&text), "\n");
    if (done)
        output_span(buf_span(&shown));
    buf_free(&shown);
    buf_free(&text);
    return done;
}

int ctl_group(int argc, char **argv)
{
    bool json = false;
    const struct option_row options[] = {OUTPUT_JSON_OPTION(&json), {0}};
    const struct program program = {CTL_PROGRAM,
                                    "group",
                                    "ID",
                                    "Describes a group: its type, owner, rules and charter.",
                                    .options = options,
                                    .min_args = 1,
                                    .max_args = 1};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    return options_finish(&run,
                          print_group(&run, json, &error) ? EX_OK : log_failure(&run.log, &error));
}
