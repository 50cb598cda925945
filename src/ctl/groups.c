#include "ctl/ctl.h"

#include "article/json.h"
#include "ctl/output.h"
#include "nntp/wildmat.h"
#include "spool/groups.h"

static json_t *summary_of(const struct group *group, const struct manifest *manifest)
{
    /* One of the numbered articles is the manifest, where that is shown. */
    return json_pack("{ss ss sI so}", "id", group->id.text, "type",
                     manifest_type_name(manifest->type), "posts",
                     (json_int_t)(group->count ? group->count - 1 : 0), "title",
                     json_clean_string(manifest_title(manifest)));
}

static bool list_groups(const char *state_dir, struct span wildmat, struct output_list *list,
                        struct error *error)
{
    if (!wildmat.len)
        wildmat = SPAN("*,!ripe@*");
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    for (struct group *group = groups_next(spool, ""); group;
         group = groups_next(spool, group->id.text)) {
        const struct manifest *manifest =
            wildmat_match(wildmat, span_of(group->id.text)) ? groups_manifest(spool, group) : NULL;
        if (!manifest)
            continue;
        json_t *summary = summary_of(group, manifest);
        long long posts = json_integer_value(json_object_get(summary, "posts"));
        output_add(list, summary, "%-40s %-9s %6lld  %.*s", group->id.text,
                   manifest_type_name(manifest->type), posts, SPAN_ARG(manifest_title(manifest)));
    }
    return spool_close(spool, error);
}

int ctl_groups(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM, "groups", "[WILDMAT]",
        "Lists the groups held: ID, type, posts, title.  Authors' chains only if asked for.",
        .max_args = 1};
    return output_run_listing(program, list_groups, argc, argv);
}
