#include "guard/portal.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/text.h"
#include "guard/search.h"
#include "outbox/consents.h"

#include <stdlib.h>

struct portal_lines {
    char **items;
    size_t count;
};

static void add_line(struct portal_lines *lines, struct span network, struct span source)
{
    if (!network.len || !source.len)
        return;
    lines->items = mem_grow(lines->items, lines->count, sizeof *lines->items);
    lines->items[lines->count++] = mem_printf("%.*s %.*s", SPAN_ARG(network), SPAN_ARG(source));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void portal_add_set(struct buf *out, struct span group, const struct manifest *manifest)
{
    if (!manifest)
        return;
    const json_t *portals = json_object_get(manifest->json, "portals");
    const json_t *gateway = json_object_get(manifest->json, "gateway");
    struct portal_lines lines = {0};
    for (size_t i = 0; i < json_array_size(portals); i++)
        add_line(&lines, json_member_span(json_array_get(portals, i), "network"),
                 json_member_span(json_array_get(portals, i), "source"));
    if (span_is(json_member_span(gateway, "direction"), "both"))
        add_line(&lines, json_member_span(gateway, "network"), json_member_span(gateway, "group"));
    if (!lines.count)
        return;
    qsort((void *)lines.items, lines.count, sizeof *lines.items, compare_lines);
    buf_add(out, group);
    for (size_t i = 0; i < lines.count; i++) {
        if (i && strcmp(lines.items[i], lines.items[i - 1]) == 0)
            continue;
        buf_add_char(out, '\n');
        text_add_line(out, span_of(lines.items[i]));
    }
    for (size_t i = 0; i < lines.count; i++)
        free(lines.items[i]);
    free((void *)lines.items);
}

static void describe(struct buf *out, struct span set)
{
    struct span group = {0};
    span_next_line(&set, &group);
    buf_printf(out, "copies outside Tor, with your name, of what you post in %.*s: ",
               SPAN_ARG(group_id_name(group)));
    for (struct span line; span_next_line(&set, &line);)
        buf_printf(out, "%.*s%s", SPAN_ARG(line), set.len ? ", " : "");
}

bool portal_check(const char *state_dir, struct span set, struct span waived, struct error *error)
{
    if (!set.len || span_equal(set, waived))
        return true;
    struct consents known;
    struct buf what = {0};
    describe(&what, set);
    struct consent portals =
        consents_make(PORTAL_GUARD, consents_hash(PORTAL_GUARD, set), buf_span(&what));
    bool passes = consents_load(state_dir, &known, error) &&
                  (consents_allows(&known, &portals.hash) ||
                   consents_refuse(state_dir, &(struct consents){&portals, 1}, error));
    consents_free(&known);
    buf_free(&what);
    return passes;
}

static bool search_group(struct guard_search *search, const struct guarded *guarded,
                         const struct own_names *names, struct error *error)
{
    (void)names, (void)error;
    if (!guarded->portals.len)
        return true;
    struct buf what = {0};
    describe(&what, guarded->portals);
    guard_stop(search, guarded->portals, "%s", buf_text(&what));
    buf_free(&what);
    return true;
}

const struct guard guard_portal = {PORTAL_GUARD, .search = search_group};
