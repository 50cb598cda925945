/* "report" and "unreport": the user's own spam reports. */
#include "action/action.h"

#include "article/report.h"
#include "base/commands.h"
#include "catalog/who.h"
#include "draft/draft.h"
#include "draft/kinds.h"
#include "draft/report.h"
#include "render/filters.h"

struct reporting {
    struct action_call *call;
    struct viewer viewer;
    struct spool *spool;
    struct group *channel; /* the user's, or NULL */
    unsigned reason;
    struct buf *drafts;
    size_t count;
};

/* A post, or else a key. */
struct report_subject {
    const char *typed;
    bool is_key;
    struct msgid id;
    struct key key;
};

static struct buf *new_draft(struct reporting *reporting)
{
    reporting->drafts = mem_grow(reporting->drafts, reporting->count, sizeof *reporting->drafts);
    reporting->drafts[reporting->count] = (struct buf){0};
    return &reporting->drafts[reporting->count++];
}

static bool read_subject(const struct reporting *reporting, struct report_subject *subject,
                         struct error *error)
{
    struct who who;
    subject->is_key = !output_read_id(subject->typed, &subject->id, error);
    if (!subject->is_key)
        return true;
    if (!who_resolve_in(reporting->spool, &reporting->call->run->config, reporting->call->key,
                        span_of(subject->typed), &who, error))
        return false;
    subject->key = who.key;
    return who.has_key ||
           error_set(error, EX_DATAERR,
                     "the whole key of %s is not known here; give that, or report its posts",
                     who.fingerprint.text);
}

/* Whether the user's reports hide posts in the group for its other readers. */
static bool is_named_for(const struct reporting *reporting, struct group *group)
{
    struct fingerprint user = key_fingerprint(&reporting->viewer.user);
    const struct filters *filters = filters_of(&reporting->viewer, reporting->spool, group);
    bool named = false;
    for (const struct filter *each = filters->items; each < filters->items + filters->count; each++)
        named |= each->kind == FILTER_REPORTS && each->origin != FILTER_BY_USER &&
                 strcmp(each->issuer.text, user.text) == 0;
    return named;
}

static bool write_for_post(struct reporting *reporting, struct view *view, struct error *error)
{
    const struct key *user = &reporting->viewer.user;
    const struct manifest *manifest = groups_manifest(view->spool, view->group);
    if (article_kind_is_control(view->row.kind))
        return error_set(error, EX_DATAERR, "only posts can be reported");
    if (key_equal(&view->row.author, user))
        return error_set(error, EX_DATAERR, "that post is your own; a cancel withdraws it");
    if (view->row.kind == KIND_ENCRYPTED && !(manifest && manifest_moderated_by(manifest, user)))
        return error_set(error, EX_DATAERR,
                         "a report is public, and would show that you read that closed group; tell "
                         "its owner instead");
    if (!reporting->count && !is_named_for(reporting, view->group))
        action_warn(reporting->call,
                    "%s does not name you in report_issuers, so the report counts only for readers "
                    "who trust you as an issuer",
                    view->newsgroup);
    report_add_post_draft(new_draft(reporting), user, &view->held.article, reporting->reason);
    return true;
}

static bool write_report(struct reporting *reporting, const struct report_subject *subject,
                         struct error *error)
{
    const struct key *user = &reporting->viewer.user;
    if (subject->is_key) {
        report_add_key_draft(new_draft(reporting), user, &subject->key, reporting->reason);
        return !key_equal(&subject->key, user) ||
               error_set(error, EX_DATAERR, "%s is your own key", subject->typed);
    }
    struct view view;
    bool written =
        view_find(&view, &reporting->viewer, reporting->spool, NULL, &subject->id, VIEW_HELD)
            ? write_for_post(reporting, &view, error)
            : (action_hides_private(reporting->call) ||
               output_check_not_mail(reporting->spool, &subject->id, error)) &&
                  output_not_held(msgid_format(&subject->id).text, error);
    view_release(&view);
    return written;
}

/* A search of the user's channel for the reports of one post or key. */
struct report_search {
    struct reporting *reporting;
    struct report_entry wanted;
    struct msgid_text mixed; /* a report that names others too, or "" */
};

static bool withdraw_if_named(void *context, const struct overview *row)
{
    struct report_search *search = context;
    struct reporting *reporting = search->reporting;
    struct held held;
    struct report_entries entries = {0};
    if (overview_load(reporting->spool, row, &held))
        entries = report_parse(&held.article);
    size_t named = 0;
    for (size_t i = 0; i < entries.count; i++)
        named += entries.items[i].is_key == search->wanted.is_key &&
                 msgid_equal(&entries.items[i].target, &search->wanted.target);
    if (named && named < entries.count)
        search->mixed = msgid_format(&row->id);
    else if (named)
        buf_printf(new_draft(reporting), "Newsgroups: %s\r\nControl: cancel %s\r\n\r\n\r\n",
                   reporting->channel->id.text, msgid_format(&row->id).text);
    free(entries.items);
    articles_release(&held);
    return true;
}

static bool write_withdrawal(struct reporting *reporting, const struct report_subject *subject,
                             struct error *error)
{
    struct report_search search = {
        reporting, .wanted = {subject->is_key ? report_target_of(&subject->key) : subject->id,
                              .is_key = subject->is_key}};
    size_t before = reporting->count;
    if (reporting->channel)
        overview_walk(reporting->spool, reporting->channel, 0, withdraw_if_named, &search);
    if (*search.mixed.text)
        return error_set(
            error, EX_DATAERR,
            "your report of %s names others too; to withdraw it all, run: %s manage cancel '%s'",
            subject->typed, commands_ctl(), search.mixed.text);
    return reporting->count > before ||
           error_set(
               error, EX_DATAERR,
               "you have published no report of %s; %s queue lists those that are yet to be sent",
               subject->typed, commands_ctl());
}

typedef bool report_writer(struct reporting *reporting, const struct report_subject *subject,
                           struct error *error);

static bool write_all(struct reporting *reporting, size_t subjects, report_writer *write,
                      struct error *error)
{
    const struct invocation *run = reporting->call->run;
    if (!viewer_load(&reporting->viewer, &run->config, &run->log, error))
        return false;
    if (!reporting->viewer.has_user)
        return error_set(error, EX_CONFIG, "you have no key yet; run: %s key new", commands_ctl());
    if (!(reporting->spool = spool_open_to_read(run->config.state_dir, error)))
        return false;
    reporting->channel = groups_find(
        reporting->spool, span_of(group_id_make(REPORT_CHANNEL, &reporting->viewer.user).text));
    bool written = true;
    for (size_t i = 0; written && i < subjects; i++) {
        struct report_subject subject = {.typed = run->args[i]};
        written = read_subject(reporting, &subject, error) && write(reporting, &subject, error);
        groups_trim(reporting->spool);
    }
    return spool_close(reporting->spool, error) && written;
}

/* Queues nothing unless each of the first `subjects` arguments is in order. */
static bool queue_all(struct reporting *reporting, size_t subjects, report_writer *write,
                      const struct draft_kind *kind, struct error *error)
{
    bool done = write_all(reporting, subjects, write, error);
    for (size_t i = 0; i < reporting->count; i++) {
        struct draft_receipt receipt;
        done = done && draft_queue(&reporting->call->run->config, kind,
                                   buf_span(&reporting->drafts[i]), &receipt, error);
        if (done)
            action_say(reporting->call, "%s", receipt.text);
        buf_free(&reporting->drafts[i]);
    }
    free(reporting->drafts);
    viewer_free(&reporting->viewer);
    return done;
}

#define REASONS "spam, flood, phishing, malware, harassment, illegal or other"

static bool report(struct action_call *call, struct error *error)
{
    struct reporting reporting = {.call = call};
    size_t subjects = call->run->arg_count - 1;
    const char *reason = call->run->args[subjects];
    if (!report_parse_reason(span_of(reason), &reporting.reason))
        return error_set(error, EX_DATAERR, "the last word is the reason: " REASONS "; not \"%s\"",
                         reason);
    return queue_all(&reporting, subjects, write_report, &kind_report, error);
}

static bool unreport(struct action_call *call, struct error *error)
{
    return queue_all(&(struct reporting){.call = call}, call->run->arg_count, write_withdrawal,
                     &kind_cancel, error);
}

const struct action action_report = {
    .name = "report",
    .arguments = "ID|WHO... REASON",
    .summary = "Publishes your spam report of a post, or for a year of all that a key writes.",
    .epilogue = "REASON is " REASONS ".\n" CTL_WHO_HELP,
    .min_args = 2,
    .max_args = SIZE_MAX,
    .run = report,
};

const struct action action_unreport = {
    .name = "unreport",
    .arguments = "ID|WHO...",
    .summary = "Withdraws your spam report of a post or of a key.",
    .epilogue = CTL_WHO_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = unreport,
};
