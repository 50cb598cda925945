#include "render/hidden_text.h"

#include "article/warning.h"
#include "base/clock.h"
#include "base/text.h"
#include "render/hidden_count.h"
#include "render/hiding.h"

#include <inttypes.h>

struct sentences {
    struct buf *out;
    const char *before, *after;
};

static void add_issuer(struct buf *out, const struct filter *filter)
{
    buf_add_text(out, *filter->issuer.text ? filter->issuer.text : "the group's council");
}

static void add_hierarchy(struct buf *out, const struct filter *filter)
{
    text_add_line(out, filter->hierarchy);
    buf_add_text(out, ".*");
}

static void add_if_automatic(struct buf *out, struct spool *spool, const struct filter *filter)
{
    struct group_id id = filter_channel(filter->kind, filter->issuer.text);
    const struct manifest *channel = groups_manifest(spool, groups_find(spool, span_of(id.text)));
    if (channel && json_is_true(json_object_get(channel->json, "automatic")))
        buf_add_text(out, " (automatic)");
}

/* The quotation marks keep the issuer's words from passing for ours. */
static void add_reason(struct buf *out, struct span reason)
{
    if (!text_trim(reason).len)
        return;
    buf_add_text(out, ": \"");
    text_add_line(out, text_trim(reason));
    buf_add_char(out, '"');
}

static void add_report(struct buf *out, const struct view *view, const struct hiding_cause *cause)
{
    add_if_automatic(out, view->spool, cause->filter);
    buf_printf(out, " has reported %s for %s", cause->entry->is_key ? "its author" : "it",
               report_reason_word(cause->entry->says));
    if (cause->entry->is_key)
        buf_printf(out, ", until %s UTC", clock_format_brief(cause->entry->time).text);
}

static void add_filter(struct buf *out, const struct view *view, const struct hiding_cause *cause)
{
    const struct manifest *manifest = groups_manifest(view->spool, view->group);
    add_issuer(out, cause->filter);
    switch (cause->filter->kind) {
    case FILTER_BANS:
        buf_add_text(out, " has banned its author from this group");
        add_reason(out, manifest ? manifest_ban_reason(manifest, &view->row.author) : SPAN(""));
        break;
    case FILTER_BLOCKS:
        buf_add_text(out, " has blocked its author in ");
        add_hierarchy(out, cause->filter);
        add_reason(out, cause->reason);
        break;
    case FILTER_REPORTS:
        add_report(out, view, cause);
        break;
    case FILTER_LABELS:
        add_if_automatic(out, view->spool, cause->filter);
        buf_add_text(out, " has labelled it ");
        break;
    }
}

static void add_cause(struct buf *out, const struct view *view, const struct hiding_cause *cause)
{
    static const char *const clauses[] = {
        [HIDING_IGNORED_KEY] = "you ignore its author",
        [HIDING_IGNORED_THREAD] = "you ignore its thread",
        [HIDING_AUTHOR_TAGS] = "its author has tagged it ",
        [HIDING_GROUP_TAGS] = "its group is tagged ",
    };
    if (cause->source == HIDING_FILTER)
        add_filter(out, view, cause);
    else
        buf_add_text(out, clauses[cause->source]);
    warning_add_words(out, cause->warnings);
}

static void tell_cause(void *context, const struct view *view, const struct hiding_cause *cause)
{
    const struct sentences *to = context;
    buf_printf(to->out, "%sHidden, since ", to->before);
    add_cause(to->out, view, cause);
    buf_printf(to->out, "%s.%s", cause->warnings ? ", which your setting \"warnings\" hides" : "",
               to->after);
}

void hidden_text_add_causes(struct buf *out, const struct view *view, const char *before,
                            const char *after)
{
    hiding_hides(view, tell_cause, &(struct sentences){out, before, after});
}

static void tell_warning(void *context, const struct view *view, const struct hiding_cause *cause)
{
    const struct sentences *to = context;
    buf_printf(to->out, "%sContent warning: ", to->before);
    add_cause(to->out, view, cause);
    buf_printf(to->out, ".%s", to->after);
}

void hidden_text_add_warnings(struct buf *out, const struct view *view, const char *before,
                              const char *after)
{
    hiding_covers(view, tell_warning, &(struct sentences){out, before, after});
}

/* The count has a fixed width, which is what keeps the size of the lines from depending on it. */
static void start_count(struct buf *out, const char *label, uint32_t count)
{
    enum { WIDEST = 9999999 };
    buf_printf(out, "%-12s%-7" PRIu32 " by ", label, count < WIDEST ? count : WIDEST);
}

static void add_filter_count(struct buf *out, struct spool *spool, const struct filter *filter,
                             const char *label, uint32_t count)
{
    static const char *const kinds[] = {[FILTER_BANS] = "bans",
                                        [FILTER_BLOCKS] = "blocks",
                                        [FILTER_REPORTS] = "spam reports",
                                        [FILTER_LABELS] = "labels"};
    start_count(out, label, count);
    buf_printf(out, "%s from ", kinds[filter->kind]);
    add_issuer(out, filter);
    if (filter->reports)
        add_if_automatic(out, spool, filter);
    if (filter->origin == FILTER_BY_HIERARCHY) {
        buf_add_text(out, ", in ");
        add_hierarchy(out, filter);
    }
    buf_add_text(out, filter->origin == FILTER_BY_USER ? ", whom you trust\r\n" : "\r\n");
}

void hidden_text_add_counts(struct buf *out, const struct view *about, bool counts)
{
    const struct viewer *viewer = about->viewer;
    struct hidden_count count = hidden_count_start(viewer, about->spool, about->group);
    bool ignores = choices_count(&viewer->choices, CHOICE_IGNORED_KEYS) ||
                   choices_count(&viewer->choices, CHOICE_IGNORED_THREADS);
    if (counts && about->group && (ignores || viewer->warnings.hidden || count.any_active))
        hidden_count_run(&count, viewer, about->spool, about->group);
    for (const struct hidden_by *by = count.items; by < count.items + count.count; by++) {
        bool labels = by->filter.kind == FILTER_LABELS;
        if (!filter_is_active(&by->filter))
            continue;
        if (!labels || viewer->warnings.hidden)
            add_filter_count(out, about->spool, &by->filter, "Hidden:", by->hidden);
        if (labels)
            add_filter_count(out, about->spool, &by->filter, "Covered:", by->covered);
    }
    if (viewer->warnings.hidden) {
        start_count(out, "Hidden:", count.tagged);
        buf_add_text(out, "tags that your setting \"warnings\" hides\r\n");
    }
    if (ignores) {
        start_count(out, "Hidden:", count.ignored);
        buf_add_text(out, "your ignore list\r\n");
    }
    free(count.items);
}
