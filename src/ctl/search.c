#include "ctl/ctl.h"

#include "action/selection.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "catalog/search.h"
#include "ctl/output.h"
#include "ctl/reading.h"

enum { PENDING_OCTETS = 65536 };

struct search_request {
    const char *group, *from, *since;
    bool with_private;
};

/* A day, or a time as listings print it. */
static bool read_since(const char *typed, int64_t *since, struct error *error)
{
    struct span text = span_trim(span_of(typed));
    char *midnight = mem_printf("%.*sT00:00:00Z", SPAN_ARG(text));
    bool read = clock_parse_iso(text, since) || clock_parse_iso(span_of(midnight), since);
    free(midnight);
    return read || error_set(error, EX_USAGE,
                             "--since takes a day or a time in UTC, as 2026-12-24 or "
                             "2026-12-24T18:00:00Z, not \"%s\"",
                             typed);
}

static bool print_hit(void *context, const struct search_hit *hit)
{
    struct output_list *output = context;
    struct msgid_text id = msgid_format(&hit->id);
    struct clock_text date = clock_format_iso(hit->date);
    json_t *object = !output->json ? NULL
                                   : json_pack("{ss so ss so so so}", "id", id.text, "group",
                                               json_clean_string(hit->group), "date", date.text,
                                               "author", json_clean_string(hit->author), "name",
                                               json_clean_string(hit->name), "subject",
                                               json_clean_string(hit->subject));
    output_add(output, object, "%s %.*s %s %.*s: %.*s", id.text, SPAN_ARG(hit->group), date.text,
               SPAN_ARG(hit->name), SPAN_ARG(hit->subject));
    return output->pending.len < PENDING_OCTETS || output_flush(output);
}

static bool search(struct invocation *run, struct error *error)
{
    const struct search_request *request = run->context;
    struct output_list output = {.json = run->json};
    struct reading reading = {0};
    struct search_query query = {&reading.catalog, .since = INT64_MIN};
    struct buf words = {0}, wildmat = {0};
    struct who who;
    for (char **word = run->args; *word; word++)
        buf_printf(&words, "%s ", *word);
    bool done =
        (text_is_utf8(buf_span(&words)) || error_set(error, EX_USAGE, "the words are not UTF-8")) &&
        (!request->since || read_since(request->since, &query.since, error)) &&
        (!request->from || reading_find_person(run, span_of(request->from), &who, error)) &&
        (!request->group ||
         selection_read_wildmat(run, request->group, SELECTION_REFUSE, &wildmat, error)) &&
        reading_start(&reading, run, request->with_private, error);
    query.words = buf_span(&words);
    query.wildmat = buf_span(&wildmat);
    query.author = request->from ? who.fingerprint.text : NULL;
    done = done && search_run(&query, print_hit, &output, error);
    output_finish(&output, done);
    reading_end(&reading);
    buf_free(&words);
    buf_free(&wildmat);
    return done;
}

int ctl_search(int argc, char **argv)
{
    struct search_request request = {0};
    const struct option_row options[] = {
        {"group", "WILDMAT", "only in these groups", .text = &request.group},
        {"from", "WHO", "only by this key", .text = &request.from},
        {"since", "DATE", "only from this day on, such as 2026-12-24", .text = &request.since},
        READING_PRIVATE_OPTION(&request.with_private),
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "search",
        "[WORD...]",
        "Lists the articles that have all the words, in any letter case, newest first.",
        CTL_WHO_HELP,
        options,
        .max_args = SIZE_MAX,
        .has_json = true,
        .run = search};
    return options_run(&program, argc, argv, &request);
}
