/* "issuers": whose spam reports, labels and blocks count. */
#include "action/action.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/plural.h"
#include "base/text.h"
#include "catalog/who.h"
#include "render/access.h"
#include "render/hidden_count.h"

enum { SESSION_TICKS = 200, PLACES_IN_A_LINE = 5, POLICY_CHARACTERS = 2000 };

/* A listing is made of the JSON objects that --json prints. */
struct issuers_listing {
    struct viewer viewer;
    json_t *issuers; /* by fingerprint */
    struct map seen; /* an issuer and a place or a kind, together */
    struct group_id last;
};

static json_t *issuer_named(struct issuers_listing *listing, const char *fingerprint)
{
    const struct choices *choices = &listing->viewer.choices;
    const char *state = choices_get(choices, CHOICE_TRUSTED_ISSUERS, fingerprint) ? "trusted"
                        : choices_get(choices, CHOICE_DISTRUSTED_ISSUERS, fingerprint)
                            ? "distrusted"
                            : "named";
    if (!json_object_get(listing->issuers, fingerprint))
        json_object_set_new(listing->issuers, fingerprint,
                            json_pack("{ss ss* ss s[] s[] si si}", "fingerprint", fingerprint,
                                      "contact_name",
                                      choices_get(choices, CHOICE_CONTACTS, fingerprint), "state",
                                      state, "named_in", "publishes", "hidden", 0, "covered", 0));
    return json_object_get(listing->issuers, fingerprint);
}

static void append_once(struct issuers_listing *listing, json_t *issuer, const char *member,
                        const char *text)
{
    char *both = mem_printf("%s %s", json_member_span(issuer, "fingerprint").data, text);
    if (map_add(&listing->seen, span_of(both)))
        json_array_append_new(json_object_get(issuer, member), json_clean_string(span_of(text)));
    free(both);
}

static void add_to(json_t *issuer, const char *member, uint32_t more)
{
    json_t *number = json_object_get(issuer, member);
    json_integer_set(number, json_integer_value(number) + more);
}

static void note_filter(struct issuers_listing *listing, const struct group *group,
                        const struct hidden_by *by)
{
    json_t *issuer = issuer_named(listing, by->filter.issuer.text);
    char *hierarchy = mem_printf("%.*s.*", SPAN_ARG(by->filter.hierarchy));
    if (by->filter.origin != FILTER_BY_USER)
        append_once(listing, issuer, "named_in",
                    by->filter.origin == FILTER_BY_GROUP ? group->id.text : hierarchy);
    free(hierarchy);
    if (by->filter.kind == FILTER_BLOCKS)
        append_once(listing, issuer, "publishes", "blocks");
    add_to(issuer, "hidden", by->hidden);
    add_to(issuer, "covered", by->covered);
}

/* Bans are left out: they are the owner's rule, and no issuer's advice. */
static void note_group(struct issuers_listing *listing, struct spool *spool, struct group *group)
{
    if (!viewer_keeps(&listing->viewer, group->id.text) || !access_is_listed(spool, group))
        return;
    struct hidden_count count = hidden_count_start(&listing->viewer, spool, group);
    if (count.any_active)
        hidden_count_run(&count, &listing->viewer, spool, group);
    for (size_t i = 0; i < count.count; i++)
        if (count.items[i].filter.kind != FILTER_BANS)
            note_filter(listing, group, &count.items[i]);
    free(count.items);
}

/* Adds what the issuer's channel says of itself. */
static void note_channel(struct issuers_listing *listing, struct spool *spool, json_t *issuer,
                         enum filter_kind kind)
{
    struct group_id id = filter_channel(kind, json_member_span(issuer, "fingerprint").data);
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, span_of(id.text)));
    if (!manifest || manifest->expires <= clock_now())
        return;
    append_once(listing, issuer, "publishes", kind == FILTER_LABELS ? "labels" : "reports");
    if (json_is_true(json_object_get(manifest->json, "automatic")))
        json_object_set_new(issuer, "automatic", json_true());
    static const char *const texts[] = {"policy", "contact"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct span text = text_head(json_member_span(manifest->json, texts[i]), POLICY_CHARACTERS);
        if (text.len && !json_object_get(issuer, texts[i]))
            json_object_set_new(issuer, texts[i], json_clean_string(text));
    }
}

/* Reads as many groups as suit one session, and says whether there are more. */
static bool note_some(struct issuers_listing *listing, struct spool *spool)
{
    int64_t deadline = clock_ticks() + SESSION_TICKS;
    for (struct group *group; (group = access_next(spool, listing->last.text));) {
        note_group(listing, spool, group);
        listing->last = group->id;
        groups_trim(spool);
        if (clock_ticks() >= deadline)
            return true;
    }
    json_t *all = listing->issuers;
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        note_channel(listing, spool, json_object_iter_value(at), FILTER_REPORTS);
        note_channel(listing, spool, json_object_iter_value(at), FILTER_LABELS);
        groups_trim(spool);
    }
    return false;
}

static void add_texts(struct buf *out, const json_t *texts)
{
    size_t count = json_array_size(texts);
    for (size_t i = 0; i < count && i < PLACES_IN_A_LINE; i++)
        buf_printf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(texts, i)));
    if (count > PLACES_IN_A_LINE)
        buf_printf(out, " and %zu more", count - PLACES_IN_A_LINE);
}

static void add_line(struct buf *out, const json_t *issuer)
{
    const json_t *places = json_object_get(issuer, "named_in");
    const json_t *kinds = json_object_get(issuer, "publishes");
    struct span state = json_member_span(issuer, "state");
    struct span name = json_member_span(issuer, "contact_name");
    buf_add(out, json_member_span(issuer, "fingerprint"));
    if (name.len)
        buf_printf(out, " (%.*s)", SPAN_ARG(name));
    buf_add_text(out, span_is(state, "trusted")      ? " trusted everywhere; "
                      : span_is(state, "distrusted") ? " distrusted; "
                                                     : " ");
    if (json_array_size(places)) {
        buf_add_text(out, "named in ");
        add_texts(out, places);
        buf_add_text(out, "; ");
    }
    buf_add_text(out,
                 json_array_size(kinds) ? "publishes " : "none of its reports or labels are here");
    add_texts(out, kinds);
    buf_add_text(out, json_object_get(issuer, "automatic") ? " (automatic)" : "");
    buf_printf(
        out, "; hides %s",
        plural((uint64_t)json_integer_value(json_object_get(issuer, "hidden")), "post").text);
    json_int_t covered = json_integer_value(json_object_get(issuer, "covered"));
    if (covered)
        buf_printf(out, " and covers %" JSON_INTEGER_FORMAT, covered);
    if (json_object_get(issuer, "policy"))
        buf_printf(out, "; policy: \"%s\"", json_member_span(issuer, "policy").data);
    if (json_object_get(issuer, "contact"))
        buf_printf(out, "; contact: \"%s\"", json_member_span(issuer, "contact").data);
}

static bool list(struct action_call *call, struct error *error)
{
    const struct invocation *run = call->run;
    struct issuers_listing listing = {.issuers = json_object()};
    bool sound = viewer_load(&listing.viewer, &run->config, &run->log, error);
    static const enum choice_list chosen[] = {CHOICE_TRUSTED_ISSUERS, CHOICE_DISTRUSTED_ISSUERS};
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        for (struct choices_entry each = {0};
             choices_next(&listing.viewer.choices, chosen[i], &each);)
            issuer_named(&listing, each.key);
    for (bool more = true; sound && more;) {
        struct spool *spool = spool_open_to_read(run->config.state_dir, error);
        more = spool && note_some(&listing, spool);
        sound = spool && spool_close(spool, error);
    }
    json_t *all = listing.issuers;
    for (void *at = json_object_iter(all); sound && at; at = json_object_iter_next(all, at)) {
        struct buf line = {0};
        add_line(&line, json_object_iter_value(at));
        output_add(&call->list, json_incref(json_object_iter_value(at)), "%s", buf_text(&line));
        buf_free(&line);
    }
    json_decref(all);
    map_free(&listing.seen, NULL);
    viewer_free(&listing.viewer);
    return sound;
}

static const struct issuers_verb {
    const char *word;
    enum choice_list list; /* that the issuer is put on; CHOICE_LIST_COUNT for neither */
    const char *outcome;
} verbs[] = {
    {"trust", CHOICE_TRUSTED_ISSUERS, "count in every group"},
    {"distrust", CHOICE_DISTRUSTED_ISSUERS, "count nowhere"},
    {"reset", CHOICE_LIST_COUNT, "count where a group or a hierarchy names that key"},
};

struct issuers_choice {
    const struct issuers_verb *verb;
    struct who who;
};

static bool choose(void *context, struct choices *choices, struct error *error)
{
    (void)error;
    const struct issuers_choice *choice = context;
    const char *fingerprint = choice->who.fingerprint.text;
    choices_remove(choices, CHOICE_TRUSTED_ISSUERS, fingerprint);
    choices_remove(choices, CHOICE_DISTRUSTED_ISSUERS, fingerprint);
    if (choice->verb->list != CHOICE_LIST_COUNT)
        choices_set(choices, choice->verb->list, fingerprint, SPAN(""));
    return true;
}

static bool change(struct action_call *call, struct error *error)
{
    const struct invocation *run = call->run;
    struct issuers_choice choice = {.verb = verbs};
    while (choice.verb < verbs + COUNT_OF(verbs) && strcmp(choice.verb->word, run->args[0]) != 0)
        choice.verb++;
    if (choice.verb == verbs + COUNT_OF(verbs) || run->arg_count != 2)
        return error_set(error, EX_USAGE, "issuers takes trust, distrust or reset, and then WHO");
    if (!who_resolve(&run->config, call->key, span_of(run->args[1]), &choice.who, error) ||
        !choices_change(run->config.state_dir, choose, &choice, error))
        return false;
    action_say(call, "The reports and labels of %s %s", choice.who.fingerprint.text,
               choice.verb->outcome);
    return true;
}

const struct action action_issuers = {
    .name = "issuers",
    .arguments = "[trust|distrust|reset WHO]",
    .summary = "Says whose spam reports and labels count; or lists them, and how much each hides.",
    .epilogue = CTL_WHO_HELP,
    .max_args = 2,
    .run = change,
    .list = list,
};
