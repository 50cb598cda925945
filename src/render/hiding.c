#include "render/hiding.h"

#include "article/warning.h"
#include "base/clock.h"
#include "rules/edits.h"

/* One search for causes. */
struct hiding_walk {
    const struct view *view;
    hiding_visitor *visit;
    void *context;
    bool found;
    unsigned warnings;
};

static void note(struct hiding_walk *walk, struct hiding_cause cause)
{
    walk->found = true;
    walk->warnings |= cause.warnings;
    if (walk->visit)
        walk->visit(walk->context, walk->view, &cause);
}

static bool is_user_or_contact(const struct viewer *viewer, const struct key *key)
{
    return viewer_is(viewer, key) ||
           (choices_count(&viewer->choices, CHOICE_CONTACTS) &&
            choices_get(&viewer->choices, CHOICE_CONTACTS, key_fingerprint(key).text));
}

static void walk_ignored(struct hiding_walk *walk)
{
    const struct view *view = walk->view;
    const struct choices *choices = &view->viewer->choices;
    if (!choices->file)
        return;
    if (choices_get(choices, CHOICE_IGNORED_KEYS, view->author.text))
        note(walk, (struct hiding_cause){.source = HIDING_IGNORED_KEY});
    if (!choices_count(choices, CHOICE_IGNORED_THREADS))
        return;
    struct msgid thread = view_thread(view);
    if (choices_get(choices, CHOICE_IGNORED_THREADS, msgid_format(&thread).text))
        note(walk, (struct hiding_cause){.source = HIDING_IGNORED_THREAD});
}

/* The entry for the newest version that has one, so that an edit shakes off no report or label. */
static const struct report_entry *entry_for_post(const struct view *view, struct reports *reports)
{
    const struct report_entry *entry = reports_of_post(view->spool, reports, &view->row.id);
    if (entry || !view->row.edited)
        return entry;
    struct msgid_list earlier = {0};
    edits_add_earlier(view->spool, &(struct entry){.id = view->row.id, .group = view->group->index},
                      &earlier);
    for (size_t i = 0; !entry && i < earlier.count; i++)
        entry = reports_of_post(view->spool, reports, &earlier.items[i]);
    free(earlier.items);
    return entry;
}

static const struct report_entry *entry_for_key(const struct view *view, struct reports *reports,
                                                const struct key *key)
{
    const struct report_entry *entry = reports_of_key(view->spool, reports, key);
    return entry && entry->time > clock_now() ? entry : NULL;
}

/* Bans, blocks and reports of the key, and with of_post also reports of the view's post. */
static void walk_filters(struct hiding_walk *walk, const struct filters *filters,
                         const struct key *key, bool of_post)
{
    const struct view *view = walk->view;
    for (size_t i = 0; i < filters->count; i++) {
        const struct filter *filter = &filters->items[i];
        struct hiding_cause cause = {HIDING_FILTER, .filter = filter};
        if (filter->kind == FILTER_LABELS || !filter_is_active(filter))
            continue;
        if (filter->kind != FILTER_REPORTS) {
            if (filter_bars(filter, key, &cause.reason))
                note(walk, cause);
            continue;
        }
        cause.entry = of_post ? entry_for_post(view, filter->reports) : NULL;
        if (!cause.entry)
            cause.entry = entry_for_key(view, filter->reports, key);
        if (cause.entry && !is_user_or_contact(view->viewer, key))
            note(walk, cause);
    }
}

static void note_warnings(struct hiding_walk *walk, struct hiding_cause cause)
{
    if (cause.warnings && !is_user_or_contact(walk->view->viewer, &walk->view->row.author))
        note(walk, cause);
}

/* Only the warnings in `wanted` are causes. */
static void walk_warnings(struct hiding_walk *walk, const struct filters *filters, unsigned wanted)
{
    const struct view *view = walk->view;
    if (!wanted || !view->group)
        return;
    if (view->row.tags.len)
        note_warnings(walk,
                      (struct hiding_cause){HIDING_AUTHOR_TAGS,
                                            .warnings = warning_in_list(view->row.tags) & wanted});
    if (filters->warnings)
        note_warnings(
            walk, (struct hiding_cause){HIDING_GROUP_TAGS, .warnings = filters->warnings & wanted});
    for (size_t i = 0; i < filters->count; i++) {
        const struct filter *filter = &filters->items[i];
        const struct report_entry *entry = filter->kind == FILTER_LABELS && filter_is_active(filter)
                                               ? entry_for_post(view, filter->reports)
                                               : NULL;
        if (entry)
            note_warnings(walk, (struct hiding_cause){HIDING_FILTER, filter, entry,
                                                      .warnings = entry->says & wanted});
    }
}

bool hiding_hides(const struct view *view, hiding_visitor *visit, void *context)
{
    struct hiding_walk walk = {view, visit, .context = context};
    if (view->row.kind == KIND_MANIFEST)
        return false;
    walk_ignored(&walk);
    const struct filters *filters = filters_of(view->viewer, view->spool, view->group);
    walk_filters(&walk, filters, &view->row.author, true);
    walk_warnings(&walk, filters, view->viewer->warnings.hidden);
    return walk.found;
}

unsigned hiding_covers(const struct view *view, hiding_visitor *visit, void *context)
{
    struct hiding_walk walk = {view, visit, .context = context};
    if (article_kind_is_control(view->row.kind))
        return 0;
    walk_warnings(&walk, filters_of(view->viewer, view->spool, view->group),
                  WARNING_ALL & ~view->viewer->warnings.shown);
    return walk.warnings;
}

bool hiding_hides_key(const struct view *view, const struct key *key)
{
    struct hiding_walk walk = {.view = view};
    walk_filters(&walk, filters_of(view->viewer, view->spool, view->group), key, false);
    return walk.found || viewer_ignores(view->viewer, key);
}
