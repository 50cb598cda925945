#include "push/report.h"

#include "article/article.h"
#include "article/json.h"
#include "base/commands.h"
#include "base/plural.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const char *const outcomes[] = {"sent", "submitted", "waiting", "refused"};

static void note_status(struct report *report, int status)
{
    static const int gravest_first[] = {EX_IOERR,   EX_NOPERM,   EX_CONFIG,
                                        EX_DATAERR, EX_PROTOCOL, EX_TEMPFAIL};
    for (size_t i = 0; i < COUNT_OF(gravest_first) && gravest_first[i] != status; i++)
        if (gravest_first[i] == report->failure)
            return;
    report->failure = status;
}

void report_count(struct report *report, uint32_t number, const struct queued *queued,
                  enum outcome outcome)
{
    report->counts[outcome]++;
    if (!report->json)
        return;
    struct article article;
    if (!verdict_ok(article_split(buf_span(&queued->article), &article)))
        article.message_id = SPAN("");
    bool left = outcome == OUTCOME_SENT || outcome == OUTCOME_SUBMITTED;
    if (!report->drafts)
        report->drafts = mem_checked(json_array());
    json_array_append_new(
        report->drafts,
        json_pack("{sI so ss so? so?}", "number", (json_int_t)number, "group",
                  json_clean_string(queued_group(queued)), "result", outcomes[outcome], "id",
                  left ? json_clean_string(article.message_id) : NULL, "reason",
                  !left && queued->note.len ? json_clean_string(buf_span(&queued->note)) : NULL));
}

/* Adds " (GROUP: SUBJECT)" for a terminal alone: a log or cron's mail is no place for what the user
 * writes. */
static void add_title(struct buf *out, const struct queued *queued, int fd)
{
    if (!isatty(fd))
        return;
    buf_add_text(out, " (");
    text_add_line(out, queued_group(queued));
    buf_add_text(out, ": ");
    queued_add_title(out, queued);
    buf_add_char(out, ')');
}

void report_draft(struct report *report, uint32_t number, const struct queued *queued,
                  enum outcome outcome)
{
    report_count(report, number, queued, outcome);
    struct buf title = {0};
    add_title(&title, queued, STDERR_FILENO);
    if (outcome == OUTCOME_REFUSED) {
        note_status(report, EX_DATAERR);
        log_error(report->log, "draft %" PRIu32 " was refused%s: %s; see %s queue", number,
                  buf_text(&title), buf_text(&queued->note), commands_ctl());
    } else if (outcome == OUTCOME_WAITING) {
        note_status(report, EX_TEMPFAIL);
        log_notice(report->log, "draft %" PRIu32 " waits%s: %s", number, buf_text(&title),
                   buf_text(&queued->note));
    } else {
        log_notice(report->log, "draft %" PRIu32 " was sent%s%s", number,
                   outcome == OUTCOME_SUBMITTED ? " to the moderators" : "", buf_text(&title));
    }
    buf_free(&title);
}

void report_rehearsal(struct report *report, uint32_t number, const struct queued *queued)
{
    report_count(report, number, queued, OUTCOME_WAITING);
    if (report->json)
        return;
    struct buf title = {0};
    add_title(&title, queued, STDOUT_FILENO);
    printf("draft %" PRIu32 " would be sent to %s%s\n", number, report->peer, buf_text(&title));
    buf_free(&title);
}

void report_lost_files(struct report *report, uint32_t number, unsigned count)
{
    note_status(report, EX_DATAERR);
    log_error(report->log, "draft %" PRIu32 " arrived without %s, which %s did not keep", number,
              plural(count, "file").text, report->peer);
    if (report->drafts)
        json_object_set_new(json_array_get(report->drafts, json_array_size(report->drafts) - 1),
                            "files_lost", json_integer(count));
}

void report_failure(struct report *report, const struct error *error)
{
    note_status(report, log_failure(report->log, error));
}

int report_finish(struct report *report)
{
    if (report->json) {
        json_t *summary = mem_checked(json_pack("{ss?}", "peer", report->peer));
        for (size_t i = 0; i < OUTCOME_COUNT; i++)
            json_object_set_new(summary, outcomes[i], json_integer((json_int_t)report->counts[i]));
        json_object_set_new(summary, "drafts", report->drafts ? report->drafts : json_array());
        json_dumpf(summary, stdout, 0);
        putchar('\n');
        json_decref(summary);
    }
    return report->failure;
}
