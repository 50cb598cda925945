#include "action/status.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/text.h"
#include "cursor/last_pull.h"
#include "peer/nodes.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_STATE "/var/lib/unseen"

static json_t *time_json(int64_t time)
{
    return time ? json_string(clock_format_iso(time).text) : json_null();
}

static void add_peer(struct status_report *report, const char *name, const char *address,
                     const json_t *last_pull)
{
    struct last_pull_entry entry = last_pull_find(last_pull, address);
    json_array_append_new(
        report->peers,
        json_pack("{so ss ss? so so so ss?}", "name", json_clean_string(span_of(name)), "address",
                  address, "result", *entry.result ? entry.result : NULL, "tried",
                  time_json(entry.tried), "completed", time_json(entry.completed), "failed",
                  time_json(entry.failed), "error", *entry.error ? entry.error : NULL));
    buf_add_text(&report->screen, "Peer     ");
    text_add_line(&report->screen, span_of(name));
    buf_add_text(&report->screen, ": last complete pull ");
    status_print_time(report, entry.completed);
    if (entry.failed) {
        buf_add_text(&report->screen, "\n         last error ");
        status_print_time(report, entry.failed);
        buf_add_text(&report->screen, ": ");
        text_add_line(&report->screen, span_of(entry.error));
    }
    buf_add_char(&report->screen, '\n');

    report->tried = entry.tried > report->tried ? entry.tried : report->tried;
    report->completed = entry.completed > report->completed ? entry.completed : report->completed;
    if (strcmp(entry.result, "wrong-key") == 0) {
        struct error problem;
        error_set(&problem, EX_NOPERM, "%s stated another node key than the one expected", name);
        status_problem(report, &problem);
    }
}

static void add_uncarried(struct status_report *report, const struct nodes *nodes)
{
    struct buf none = {0}, part = {0};
    nodes_add_covered(nodes, COVERS_NOTHING, &none);
    nodes_add_covered(nodes, COVERS_PART, &part);
    if (none.len) {
        struct error problem;
        error_set(&problem, EX_CONFIG, "no chosen node carries %s; add a peer that does",
                  buf_text(&none));
        status_problem(report, &problem);
        status_set(report, "uncarried", json_clean_string(buf_span(&none)));
    }
    if (part.len) {
        buf_printf(&report->screen, "Groups   the chosen nodes each carry only a part of %s\n",
                   buf_text(&part));
        status_set(report, "partly_carried", json_clean_string(buf_span(&part)));
    }
    buf_free(&none);
    buf_free(&part);
}

static void add_chosen(struct status_report *report, const struct nodes *nodes,
                       const json_t *last_pull)
{
    const struct node_list *list = nodes_in_use(nodes);
    for (const struct node_record *record = nodes->records;
         record != nodes->records + nodes->record_count; record++) {
        struct address_text address = address_format(&record->address);
        const char *name = address.text;
        for (size_t i = 0; i < list->count; i++)
            if (address_equal(&list->nodes[i].address, &record->address))
                name = list->nodes[i].name;
        if (record->chosen)
            add_peer(report, name, address.text, last_pull);
    }
    add_uncarried(report, nodes);
}

static void add_peers(struct status_report *report, const json_t *last_pull)
{
    const struct config *config = &report->run->config;
    for (size_t i = 0; i < config->peer_count; i++)
        add_peer(report, config->peers[i].name, address_format(&config->peers[i].address).text,
                 last_pull);
    if (config->peer_count)
        return;
    struct nodes nodes;
    struct error error;
    if (nodes_open(&nodes, config, &report->run->log, &error))
        add_chosen(report, &nodes, last_pull);
    else if (report->status == EX_OK)
        status_problem(report, &error);
    nodes_close(&nodes);

    /* With no peer configured or chosen, show those that --peer named in earlier pulls. */
    json_t *rows = json_array_size(report->peers) ? NULL : json_object_get(last_pull, "peers");
    for (void *row = json_object_iter(rows); row; row = json_object_iter_next(rows, row))
        add_peer(report, json_object_iter_key(row), json_object_iter_key(row), last_pull);
}

void status_add_pulls(struct status_report *report)
{
    json_t *last_pull = last_pull_load(report->run->config.state_dir);
    add_peers(report, last_pull);
    json_decref(last_pull);
    struct error problem;
    if (report->completed && imaxabs(report->now - report->completed) <= report->max_age)
        return;
    if (!report->tried && access(SYSTEM_STATE, F_OK) == 0 &&
        strcmp(report->run->config.state_dir, SYSTEM_STATE) != 0)
        error_set(
            &problem, EX_TEMPFAIL,
            "nothing has been pulled yet; for the system's leaf, run \"unseen-admin status\"");
    else if (!report->tried)
        error_set(&problem, EX_TEMPFAIL,
                  "nothing has been pulled yet; run %s, or wait for its timer", commands_pull());
    else if (!report->completed)
        error_set(&problem, EX_TEMPFAIL, "no pull has completed yet");
    else if (report->completed > report->now)
        error_set(&problem, EX_TEMPFAIL, "the last pull lies in the future; is the clock right?");
    else
        error_set(&problem, EX_TEMPFAIL, "no pull has completed for %s%s",
                  clock_format_duration(report->now - report->completed).text,
                  report->now - report->tried > report->max_age
                      ? ", and none was tried lately; is the timer on?"
                      : "");
    status_problem(report, &problem);
}
