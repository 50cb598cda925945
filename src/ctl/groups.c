#include "ctl/ctl.h"

#include "action/selection.h"
#include "article/json.h"
#include "base/clock.h"
#include "catalog/activity.h"
#include "ctl/output.h"
#include "nntp/wildmat.h"
#include "people/standing.h"
#include "rules/policy.h"
#include "spool/known.h"

/* A pull waits for the session, so it is left after this long. */
enum { SESSION_TICKS = 200 };

/* Every key may have these, and they would bury the groups. */
#define DEFAULT_WILDMAT "*,!ripe@*,!profile@*,!avatar@*"

struct group_line {
    struct group_id id;
    const char *type; /* NULL for a subscription to a group that is not known */
    bool stored;
    uint32_t posts;
    struct activity activity;
    enum name_standing standing;
    char *title;
};

struct listing {
    struct output_list output;
    struct policy policy;
    struct viewer viewer;
    struct buf wildmat;
    const char *order;
    bool all, subscribed, by_activity;
    struct group_id last;              /* that has been looked at */
    struct choices_entry subscription; /* the same, with --subscribed */
    struct group_line *lines;          /* not printed yet */
    size_t count;
};

static void print_line(struct listing *listing, const struct group_line *line)
{
    const struct activity *activity = &line->activity;
    struct clock_text last = clock_format_iso(activity->last_post);
    json_t *object = json_pack(
        "{ss ss? sI so sb sI sI ss? ss}", "id", line->id.text, "type", line->type, "posts",
        (json_int_t)line->posts, "title", json_clean_string(span_of(line->title)), "stored",
        line->stored, "recent_posts", (json_int_t)activity->posts, "recent_authors",
        (json_int_t)activity->authors, "last_post", activity->has_posts ? last.text : NULL,
        "standing", standing_word(line->standing));
    struct buf text = {0};
    buf_printf(&text, "%-40s %-9s ", line->id.text, line->type ? line->type : "unknown");
    if (line->stored)
        buf_printf(&text, "%6u %5u %4u", (unsigned)line->posts, (unsigned)activity->posts,
                   (unsigned)activity->authors);
    else
        buf_printf(&text, "%6s %5s %4s", "-", "-", "-");
    buf_printf(&text, " %-10.10s  ", activity->has_posts ? last.text : "-");
    standing_add_warning(&text, line->standing);
    output_add(&listing->output, object, "%s%s", buf_text(&text), line->title);
    buf_free(&text);
}

static int by_id(const void *a, const void *b)
{
    const struct group_line *first = a, *second = b;
    return strcmp(first->id.text, second->id.text);
}

static int by_activity(const void *a, const void *b)
{
    const struct group_line *first = a, *second = b;
    int order = activity_compare(&first->activity, &second->activity);
    return order ? order : by_id(a, b);
}

static void empty_lines(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->lines[i].title);
    free(listing->lines);
    listing->lines = NULL;
    listing->count = 0;
}

/* False once standard output takes no more. */
static bool print_lines(struct listing *listing)
{
    if (listing->count)
        qsort(listing->lines, listing->count, sizeof *listing->lines,
              listing->by_activity ? by_activity : by_id);
    for (size_t i = 0; i < listing->count; i++)
        print_line(listing, &listing->lines[i]);
    empty_lines(listing);
    return output_flush(&listing->output);
}

static void add_group(struct listing *listing, struct hierarchies *hierarchies)
{
    struct spool *spool = hierarchies->spool;
    struct span id = span_of(listing->last.text);
    struct group *group = groups_find(spool, id);
    bool held = group && group->has_manifest, stored = held && policy_keeps(&listing->policy, id);
    if (!(stored || listing->all || listing->subscribed) || (group && group->removed))
        return;
    struct group_line line = {.id = listing->last, .stored = stored};
    line.standing = standing_of(hierarchies, id, NULL);
    /* One of the numbered articles is the manifest, where that is shown. */
    line.posts = held && group->count ? group->count - 1 : 0;
    if (stored)
        line.activity = activity_of(&listing->viewer, spool, group, clock_now());
    struct manifest *known = stored ? NULL : known_manifest(spool, id);
    const struct manifest *manifest = known ? known : groups_manifest(spool, group);
    if (manifest || listing->subscribed) {
        json_t *title = json_clean_string(manifest ? manifest_title(manifest) : SPAN(""));
        line.title = span_dup(json_span(title));
        json_decref(title);
        line.type = manifest ? manifest_type_name(manifest->type) : NULL;
        listing->lines = mem_grow(listing->lines, listing->count, sizeof line);
        listing->lines[listing->count++] = line;
    }
    manifest_free(known);
}

/* Moves on to the next group that is held, known or subscribed to. */
static bool advance(struct listing *listing, struct spool *spool)
{
    if (listing->subscribed) {
        bool more =
            choices_next(&listing->policy.choices, CHOICE_SUBSCRIBED, &listing->subscription);
        if (more)
            snprintf(listing->last.text, sizeof listing->last.text, "%s",
                     listing->subscription.key);
        return more;
    }
    const struct group *held = groups_next(spool, listing->last.text);
    bool known = listing->all && known_next(spool, &listing->last);
    if (held && (!known || strcmp(held->id.text, listing->last.text) < 0))
        listing->last = held->id;
    return held || known;
}

static bool list_groups(struct listing *listing, const struct config *config, struct error *error)
{
    bool comes_in_order = !listing->by_activity && !listing->subscribed;
    for (bool more = true; more;) {
        struct hierarchies hierarchies = {.spool = spool_open_to_read(config->state_dir, error),
                                          .root_group = config->root_list_group};
        if (!hierarchies.spool)
            return false;
        int64_t deadline = clock_ticks() + SESSION_TICKS;
        while ((more = advance(listing, hierarchies.spool))) {
            if (wildmat_match(buf_span(&listing->wildmat), span_of(listing->last.text)))
                add_group(listing, &hierarchies);
            groups_trim(hierarchies.spool);
            if (clock_ticks() >= deadline)
                break;
        }
        struct spool *spool = hierarchies.spool;
        hierarchy_free(&hierarchies);
        if (!spool_close(spool, error))
            return false;
        if ((comes_in_order || !more) && !print_lines(listing))
            break;
    }
    return true;
}

static bool list(struct invocation *run, struct error *error)
{
    struct listing *listing = run->context;
    listing->by_activity = strcmp(listing->order, "active") == 0;
    if (!listing->by_activity && strcmp(listing->order, "name") != 0)
        return error_set(error, EX_USAGE, "--sort takes name or active");
    listing->policy = policy_of(&run->config);
    listing->output.json = run->json;
    bool done = policy_load_choices(&listing->policy, run->config.state_dir, error) &&
                viewer_load(&listing->viewer, &run->config, &run->log, error) &&
                selection_read_wildmat(run, run->arg_count ? run->args[0] : DEFAULT_WILDMAT,
                                       SELECTION_TAKE_ALL, &listing->wildmat, error) &&
                list_groups(listing, &run->config, error);
    output_finish(&listing->output, done);
    empty_lines(listing);
    viewer_free(&listing->viewer);
    policy_free(&listing->policy);
    buf_free(&listing->wildmat);
    return done;
}

int ctl_groups(int argc, char **argv)
{
    struct listing listing = {.order = "name"};
    const struct option_row options[] = {
        {"all", .flag = &listing.all, .help = "also the groups that are known but not stored"},
        {"subscribed", .flag = &listing.subscribed, .help = "only those that you subscribe to"},
        {"sort", "name|active", "active: those with the most recent authors first",
         .text = &listing.order},
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "groups",
        "[WILDMAT]",
        "Lists the groups stored: ID, type, posts, posts and authors of the last 30 days,\n"
        "the day of the last post, and title.",
        .options = options,
        .max_args = 1,
        .has_json = true,
        .run = list};
    return options_run(&program, argc, argv, &listing);
}
