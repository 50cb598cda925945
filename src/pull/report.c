#include "pull/report.h"

#include "article/json.h"
#include "base/commands.h"
#include "base/plural.h"
#include "base/text.h"
#include "files/attached.h"
#include "private/mailbox.h"
#include "private/submission.h"
#include "pull/visit.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* What another peer stored while it was on its way counts as known, and not as fetched. */
static uint64_t known(const struct visit *visit)
{
    return visit->known + visit->source->tally.duplicates;
}

static uint64_t fetched(const struct visit *visit)
{
    return visit->fetched - visit->source->tally.duplicates;
}

static void set_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

static json_t *as_json(const struct visit *visit)
{
    const struct tally *tally = &visit->source->tally;
    json_t *refused = json_object();
    json_t *object = json_pack("{so ss}", "name", json_clean_string(span_of(visit->node.name)),
                               "result", visit_result(visit));
    set_count(object, "listed", visit->listed);
    set_count(object, "known", known(visit));
    set_count(object, "fetched", fetched(visit));
    set_count(object, "stored", tally->stored);
    set_count(object, "deferred", tally->deferred);
    set_count(object, "gone", visit->gone);
    if (tally->skipped)
        set_count(object, "skipped", tally->skipped);
    if (visit->refetched)
        set_count(object, "refetched", visit->refetched);
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        if (tally->refused[reason])
            set_count(refused, verdict_word(reason), tally->refused[reason]);
    json_object_set_new(object, "refused", refused);
    return object;
}

static json_t *files_as_json(const struct file_tally *tally)
{
    json_t *object = json_object();
    set_count(object, "fetched", tally->fetched);
    set_count(object, "octets", tally->octets);
    set_count(object, "missing", tally->missing);
    set_count(object, "no_room", tally->no_room);
    return object;
}

char *report_json(const struct pull *pull)
{
    json_t *peers = json_array();
    for (size_t i = 0; i < pull->visit_count; i++)
        json_array_append_new(peers, as_json(pull->visits[i]));
    json_t *summary = mem_checked(json_pack("{so}", "peers", peers));
    json_object_set_new(summary, "for_you",
                        json_pack("{sI sI}", "replies", (json_int_t)pull->replies, "mail",
                                  (json_int_t)pull->private.mail));
    if (pull->private.submissions)
        set_count(json_object_get(summary, "for_you"), "submissions", pull->private.submissions);
    if (pull->config->files || pull->options.article || pull->files.fetched)
        json_object_set_new(summary, "files", files_as_json(&pull->files));
    char *json = mem_checked(json_dumps(summary, 0)), *line = mem_printf("%s\n", json);
    free(json);
    json_decref(summary);
    return line;
}

static void add_count(struct buf *line, uint64_t count, const char *what)
{
    if (count)
        buf_printf(line, ", %" PRIu64 " %s", count, what);
}

static void add_outcomes(struct buf *line, const struct visit *visit)
{
    const struct tally *tally = &visit->source->tally;
    buf_printf(line, ", %" PRIu64 " stored", tally->stored);
    add_count(line, tally->deferred, "deferred");
    add_count(line, tally->skipped, "skipped");
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        if (ingest_refused(tally, reason))
            buf_printf(line, ", %" PRIu64 " refused (%s)", ingest_refused(tally, reason),
                       verdict_word(reason));
    add_count(line, visit->gone, "gone");
    add_count(line, visit->unhandled + tally->untimely + tally->turned_away, "left for later");
    add_count(line, visit->refetched, "fetched again");
    add_count(line, tally->released, "deferred earlier and now stored");
    add_count(line, tally->manifests, "manifests on request");
}

static void print_line(const struct visit *visit)
{
    struct buf line = {0};
    text_add_line(&line, span_of(visit->node.name));
    buf_printf(&line, ": %s: %" PRIu64 " listed, %" PRIu64 " known", visit_result(visit),
               visit->listed, known(visit));
    if (visit->pull->options.dry_run)
        buf_printf(&line, ", %" PRIu64 " to fetch", visit->listed - visit->known);
    else
        add_outcomes(&line, visit);
    add_count(&line, visit->junk, "lines of junk ignored");
    puts(buf_text(&line));
    buf_free(&line);
}

static void print_files(const struct file_tally *tally)
{
    struct buf line = {0};
    buf_printf(&line, "%s fetched, ", plural(tally->fetched, "file").text);
    attached_add_size(&line, tally->octets);
    if (tally->missing)
        buf_printf(&line, "; %" PRIu64 " not to be had", tally->missing);
    puts(buf_text(&line));
    buf_free(&line);
}

static void print_for_you(const struct pull *pull)
{
    struct buf line = {0};
    if (pull->replies)
        buf_printf(&line, "%s in local.replies", plural(pull->replies, "article").text);
    if (pull->private.mail)
        buf_printf(&line, "%s%s in " MAILBOX_GROUP, line.len ? ", " : "",
                   plural(pull->private.mail, "message").text);
    if (pull->private.submissions)
        buf_printf(&line, "%s%s in " SUBMISSION_GROUP, line.len ? ", " : "",
                   plural(pull->private.submissions, "submission").text);
    if (line.len)
        printf("For you: %s\n", buf_text(&line));
    buf_free(&line);
}

static void tell_of_old_groups(const struct pull *pull)
{
    uint64_t count = 0;
    for (size_t i = 0; i < pull->visit_count; i++)
        count += pull->visits[i]->source->tally.old_groups;
    if (count)
        log_notice(pull->log, "left out %s from before key ripening; see \"%s status\"",
                   plural(count, "group").text, commands_ctl());
}

void report_print(const struct pull *pull, uint64_t expired)
{
    tell_of_old_groups(pull);
    if (pull->options.json) {
        char *line = report_json(pull);
        fputs(line, stdout);
        free(line);
    }
    if (pull->options.json || pull->log->level < LOG_LEVEL_NOTICE)
        return;
    bool watched =
        pull->options.dry_run || pull->log->level >= LOG_LEVEL_DETAIL || isatty(STDOUT_FILENO);
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        if (fetched(visit) || visit->refetched || visit->source->tally.released ||
            (watched && !visit->failure))
            print_line(visit);
    }
    if (pull->files.fetched || (watched && pull->files.missing))
        print_files(&pull->files);
    if (expired && watched)
        printf("%" PRIu64 " expired\n", expired);
    print_for_you(pull);
}
