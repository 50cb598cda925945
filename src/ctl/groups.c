#include "ctl/ctl.h"

#include "action/selection.h"
#include "article/json.h"
#include "ctl/output.h"
#include "nntp/wildmat.h"
#include "rules/policy.h"
#include "spool/known.h"

/* Output may block, so the spool is left after this many. */
enum { GROUPS_PER_SESSION = 2000 };

struct listing {
    struct output_list output;
    struct policy policy;
    struct buf wildmat;
    bool all;
    struct group_id last; /* that has been looked at */
};

static void add_line(struct listing *listing, const struct manifest *manifest, json_int_t posts,
                     bool stored)
{
    const char *id = listing->last.text, *type = manifest_type_name(manifest->type);
    struct span title = manifest_title(manifest);
    json_t *object = json_pack("{ss ss sI so sb}", "id", id, "type", type, "posts", posts, "title",
                               json_clean_string(title), "stored", stored);
    if (stored)
        output_add(&listing->output, object, "%-40s %-9s %6lld  %.*s", id, type, posts,
                   SPAN_ARG(title));
    else
        output_add(&listing->output, object, "%-40s %-9s %6s  %.*s", id, type, "-",
                   SPAN_ARG(title));
}

static void add_group(struct listing *listing, struct spool *spool)
{
    struct span id = span_of(listing->last.text);
    struct group *group = groups_find(spool, id);
    bool held = group && group->has_manifest, stored = held && policy_keeps(&listing->policy, id);
    if (!(stored || listing->all) || (group && group->removed))
        return;
    struct manifest *known = stored ? NULL : known_manifest(spool, id);
    const struct manifest *manifest = known ? known : groups_manifest(spool, group);
    /* One of the numbered articles is the manifest, where that is shown. */
    if (manifest)
        add_line(listing, manifest, held && group->count ? group->count - 1 : 0, stored);
    manifest_free(known);
}

/* Moves on to the next group that is held or known. */
static bool advance(struct listing *listing, struct spool *spool)
{
    const struct group *held = groups_next(spool, listing->last.text);
    bool known = listing->all && known_next(spool, &listing->last);
    if (held && (!known || strcmp(held->id.text, listing->last.text) < 0))
        listing->last = held->id;
    return held || known;
}

static bool list_groups(struct listing *listing, const char *state_dir, struct error *error)
{
    for (bool more = true; more && output_flush(&listing->output);) {
        struct spool *spool = spool_open_to_read(state_dir, error);
        if (!spool)
            return false;
        for (int i = 0; i < GROUPS_PER_SESSION && (more = advance(listing, spool)); i++) {
            if (wildmat_match(buf_span(&listing->wildmat), span_of(listing->last.text)))
                add_group(listing, spool);
            groups_trim(spool);
        }
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

int ctl_groups(int argc, char **argv)
{
    struct listing listing = {0};
    const struct option_row options[] = {
        {"all", .flag = &listing.all, .help = "also the groups that are known but not stored"},
        OUTPUT_JSON_OPTION(&listing.output.json),
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "groups",
        "[WILDMAT]",
        "Lists the groups stored: ID, type, posts, title.  Authors' chains only if asked for.",
        .options = options,
        .max_args = 1};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    listing.policy = policy_of(&run.config);
    bool done = policy_load_choices(&listing.policy, run.config.state_dir, &error) &&
                selection_read_wildmat(&run, run.arg_count ? run.args[0] : "*,!ripe@*",
                                       SELECTION_TAKE_ALL, &listing.wildmat, &error) &&
                list_groups(&listing, run.config.state_dir, &error);
    output_finish(&listing.output, done);
    policy_free(&listing.policy);
    buf_free(&listing.wildmat);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}
