#include "action/status.h"

#include "base/commands.h"
#include "base/plural.h"
#include "people/key_groups.h"

#include <inttypes.h>

json_t *status_private_json(const struct reading_state *reader, const struct private_counts *counts)
{
    return json_pack(
        "{sb so sI sI sI sI sI sI}", "on", reader->wants_mail, "inbox",
        reader->started ? json_string(group_id_make("inbox", &reader->owner).text) : json_null(),
        "mail", (json_int_t)counts->mail, "new", (json_int_t)counts->new_mail, "unopened",
        (json_int_t)counts->unopened, "unreadable", (json_int_t)counts->unreadable, "groups",
        (json_int_t)counts->groups, "files_waiting", (json_int_t)counts->files_waiting);
}

void status_private_text(struct buf *out, const struct reading_state *reader,
                         const struct private_counts *counts)
{
    if (!reader->started) {
        buf_printf(out, "off; \"%s private on\" lets others write to you", commands_ctl());
        return;
    }
    buf_printf(out, "%s; %s, %" PRIu32 " new, %" PRIu64 " unopened",
               reader->wants_mail ? "on" : "off", plural(counts->mail, "message").text,
               counts->new_mail, counts->unopened);
    if (counts->unreadable)
        buf_printf(out, ", %" PRIu64 " unreadable", counts->unreadable);
    if (counts->groups)
        buf_printf(out, "; member of %s", plural(counts->groups, "closed group").text);
}

static void check_password_file(struct status_report *report)
{
    struct error problem;
    struct reading_key *key = opening_unlock_by_file(&report->run->config, &problem);
    if (!key && problem.status == EX_NOPERM)
        error_set(&problem, EX_CONFIG,
                  "reader_password_file no longer opens private mail; run: %s private password",
                  commands_ctl());
    if (!key)
        status_problem(report, &problem);
    reading_key_free(key);
}

static void check_found_inbox(struct status_report *report)
{
    const char *state_dir = report->run->config.state_dir;
    struct private_counts counts;
    struct error error;
    struct key user;
    bool found;
    if (!key_groups_load_found_inbox(state_dir, &user, &found, &error) ||
        (found && !opening_count(state_dir, &counts, &error))) {
        status_fail(report, "private", &error);
    } else if (found) {
        error_set(&error, EX_TEMPFAIL,
                  "your key has an inbox, and %s; to read your mail, run: %s private on",
                  plural_of(counts.unopened, "letter waits", "letters wait").text, commands_ctl());
        status_problem(report, &error);
    }
}

void status_add_private(struct status_report *report)
{
    const struct config *config = &report->run->config;
    struct reading_state reader;
    struct private_counts counts;
    struct error error;
    if (report->hides_private)
        return;
    if (!reading_key_state(config->state_dir, &reader, &error) ||
        (reader.started && !opening_count(config->state_dir, &counts, &error))) {
        status_fail(report, "private", &error);
        return;
    }
    if (!reader.started) {
        check_found_inbox(report);
        return;
    }
    status_set(report, "private", status_private_json(&reader, &counts));
    buf_add_text(&report->screen, "Private  ");
    status_private_text(&report->screen, &reader, &counts);
    buf_add_char(&report->screen, '\n');
    if (counts.unopened) {
        error_set(&error, EX_TEMPFAIL, "%s still sealed; run: %s private open",
                  plural_of(counts.unopened, "private article is", "private articles are").text,
                  commands_ctl());
        status_problem(report, &error);
    }
    if (counts.files_waiting && reader.wants_mail) {
        error_set(&error, EX_TEMPFAIL,
                  "%s, since stranger_file_budget is used up; raise it, make the senders contacts, "
                  "ignore them, or delete letters",
                  plural_of(counts.files_waiting, "file from strangers waits",
                            "files from strangers wait")
                      .text);
        status_problem(report, &error);
    }
    if (config->reader_password_file)
        check_password_file(report);
}
