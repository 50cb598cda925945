/* What we know of nodes, and the file that keeps it. */
#include "peer/nodes.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/stored.h"
#include "net/fetch.h"

enum { MAX_FAILURES = 1000000 };

/* Room for two lists, and for the most that each of their nodes can say that it carries. */
static const struct stored_format format = {"format", 1, 64 << 20, "the nodes are found anew"};

static int64_t number_member(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static int count_member(const json_t *object, const char *name)
{
    int64_t count = number_member(object, name);
    return count >= 0 && count < MAX_FAILURES ? (int)count : MAX_FAILURES;
}

static int64_t time_member(const json_t *object, const char *name)
{
    int64_t time;
    return clock_parse_iso(json_member_span(object, name), &time) ? time : 0;
}

/* A list that came from elsewhere than the settings now say is left out. */
static void load_lists(struct nodes *nodes, const json_t *file)
{
    struct error unreported;
    const json_t *saved = json_object_get(file, "signed");
    struct span group = json_member_span(saved, "group");
    struct signed_list *best = &nodes->signed_list;
    if (span_is(json_member_span(saved, "pinned"), nodes->config->node_list_group) &&
        node_list_from_json(&best->list, json_object_get(saved, "list"), &unreported)) {
        SPAN_COPY(best->group.text, group);
        best->date = time_member(saved, "date");
        best->serial = number_member(saved, "serial");
    }
    saved = json_object_get(file, "fetched");
    const char *url = nodes->config->bootstrap;
    if (url && span_is(json_member_span(saved, "url"), url) &&
        node_list_from_json(&nodes->fetched, json_object_get(saved, "list"), &unreported))
        nodes->fetched_at = time_member(saved, "at");
}

static void load_record(struct nodes *nodes, const json_t *saved)
{
    struct node_record record = {
        .chosen = json_is_true(json_object_get(saved, "chosen")),
        .trusted = json_is_true(json_object_get(saved, "trusted")),
        .failures = count_member(saved, "failures"),
        .carries_at = time_member(saved, "information_at"),
        .failed_at = time_member(saved, "failed_at"),
    };
    struct error unreported;
    if (!address_parse(json_member_span(saved, "address"), &record.address, &unreported))
        return;
    carries_from_json(&record.carries, json_object_get(saved, "information"));
    nodes->records = mem_grow(nodes->records, nodes->record_count, sizeof record);
    nodes->records[nodes->record_count++] = record;
}

static bool load(struct nodes *nodes, const char *path, struct error *error)
{
    enum file_status status = file_read(path, format.limit, &nodes->stored, error);
    if (status == FILE_MISSING || status == FILE_FAILED)
        return status == FILE_MISSING;
    json_t *file;
    enum stored_status read = stored_parse(buf_span(&nodes->stored), path, &format, &file, error);
    if (read == STORED_READ) {
        load_lists(nodes, file);
        nodes->silent_runs = count_member(file, "silent_runs");
        const json_t *records = json_object_get(file, "records");
        for (size_t i = 0; i < json_array_size(records); i++)
            load_record(nodes, json_array_get(records, i));
    } else if (read == STORED_DAMAGED) {
        log_notice(nodes->log, "%s is damaged; finding nodes anew", path);
    }
    json_decref(file);
    return read != STORED_FAILED;
}

bool nodes_read_spool(struct nodes *nodes, struct error *error)
{
    struct spool *spool = spool_open_to_read(nodes->config->state_dir, error);
    if (!spool)
        return false;
    nodes->groups = signed_list_groups(spool, nodes->config->node_list_group);
    signed_list_update(spool, &nodes->groups, &nodes->signed_list);
    return spool_close(spool, error);
}

static struct path file_path(const struct nodes *nodes)
{
    return path_make("%s/nodes", nodes->config->state_dir);
}

bool nodes_open(struct nodes *nodes, const struct config *config, const struct log *log,
                struct error *error)
{
    *nodes = (struct nodes){.config = config, .log = log};
    node_list_builtin(&nodes->builtin);
    struct path path = file_path(nodes);
    bool loaded = load(nodes, path.text, error);
    return loaded && nodes_read_spool(nodes, error);
}

void nodes_close(struct nodes *nodes)
{
    node_list_free(&nodes->signed_list.list);
    node_list_free(&nodes->fetched);
    node_list_free(&nodes->builtin);
    for (size_t i = 0; i < nodes->record_count; i++)
        carries_free(&nodes->records[i].carries);
    free(nodes->records);
    buf_free(&nodes->stored);
}

/* Nodes that have left every list are forgotten, so the file cannot grow for ever. */
static json_t *records_to_json(const struct nodes *nodes)
{
    json_t *records = json_array();
    for (size_t i = 0; i < nodes->record_count; i++) {
        const struct node_record *record = &nodes->records[i];
        if (!node_list_find(&nodes->signed_list.list, &record->address) &&
            !node_list_find(&nodes->fetched, &record->address) &&
            !node_list_find(&nodes->builtin, &record->address))
            continue;
        json_array_append_new(
            records,
            json_pack("{ss sb sb si ss so ss}", "address", address_format(&record->address).text,
                      "chosen", record->chosen, "trusted", record->trusted, "failures",
                      record->failures, "failed_at", clock_format_iso(record->failed_at).text,
                      "information", carries_to_json(&record->carries), "information_at",
                      clock_format_iso(record->carries_at).text));
    }
    return records;
}

static json_t *to_json(const struct nodes *nodes)
{
    const struct signed_list *best = &nodes->signed_list;
    json_t *signed_part = NULL, *fetched_part = NULL;
    if (best->list.count)
        signed_part = mem_checked(
            json_pack("{ss ss ss sI so}", "pinned", nodes->config->node_list_group, "group",
                      best->group.text, "date", clock_format_iso(best->date).text, "serial",
                      (json_int_t)best->serial, "list", node_list_to_json(&best->list)));
    if (nodes->fetched.count)
        fetched_part = mem_checked(json_pack("{ss ss so}", "url", nodes->config->bootstrap, "at",
                                             clock_format_iso(nodes->fetched_at).text, "list",
                                             node_list_to_json(&nodes->fetched)));
    return mem_checked(json_pack("{si so? so? si so}", format.member, format.version, "signed",
                                 signed_part, "fetched", fetched_part, "silent_runs",
                                 nodes->silent_runs, "records", records_to_json(nodes)));
}

bool nodes_save(struct nodes *nodes, struct error *error)
{
    if (!nodes->stored.len && !nodes->signed_list.list.count && !nodes->fetched.count &&
        !nodes->record_count)
        return true;
    json_t *file = to_json(nodes);
    struct path path = file_path(nodes);
    char *dump = mem_checked(json_dumps(file, JSON_INDENT(1)));
    struct buf text = {0};
    buf_printf(&text, "%s\n", dump);
    bool saved = span_equal(buf_span(&text), buf_span(&nodes->stored)) ||
                 (config_make_state_dir(nodes->config, error) &&
                  file_replace(path.text, buf_span(&text), error));
    buf_free(saved ? &nodes->stored : &text);
    if (saved)
        nodes->stored = text;
    free(dump);
    json_decref(file);
    return saved;
}

const struct node_list *nodes_in_use(const struct nodes *nodes)
{
    if (nodes->signed_list.list.count)
        return &nodes->signed_list.list;
    return nodes->fetched.count ? &nodes->fetched : &nodes->builtin;
}

/* A date in the future would shut out every later list, so it counts for nothing. */
static bool check_not_older(const struct node_list *list, const struct node_list *saved,
                            struct error *error)
{
    int64_t date, saved_date;
    if (!node_list_date(list, &date) || !node_list_date(saved, &saved_date) || date >= saved_date ||
        saved_date > clock_now() + DAY)
        return true;
    return error_set(error, EX_DATAERR, "it is older (%s) than the saved one (%s)", list->updated,
                     saved->updated);
}

bool nodes_fetch(struct nodes *nodes, struct error *error)
{
    const struct config *config = nodes->config;
    nodes->fetch_tried = true;
    struct buf body = {0};
    struct node_list list = {0};
    bool good =
        fetch_url(config->bootstrap, &config->route, LIMIT_NODE_LIST_OCTETS, &body, error) &&
        ((node_list_parse(&list, buf_span(&body), error) &&
          check_not_older(&list, &nodes->fetched, error)) ||
         error_wrap(error, "cannot use %s", config->bootstrap));
    buf_free(&body);
    node_list_free(good ? &nodes->fetched : &list);
    if (good) {
        nodes->fetched = list;
        nodes->fetched_at = clock_now();
    } else if (error->status != EX_CONFIG) {
        error->status = EX_TEMPFAIL;
    }
    return good;
}
