#include "people/registrar.h"

#include "article/json.h"
#include "base/clock.h"

struct registrar registrar_find(struct spool *spool, const char *names_group)
{
    struct registrar found = {.moved_on = INT64_MAX};
    struct span council_id = span_of(names_group);
    const struct manifest *first = groups_manifest(spool, groups_find(spool, council_id));
    if (!first)
        return found;
    if (first->has_owner) {
        found.owned = first;
        council_id = json_member_span(first->json, "moved_to");
        if (!group_id_valid(council_id))
            return found;
        if (!clock_parse_iso(json_member_span(first->json, "moved_on"), &found.moved_on))
            found.moved_on = first->date;
    }
    SPAN_COPY(found.council_id.text, council_id);
    const struct manifest *target = groups_manifest(spool, groups_find(spool, council_id));
    found.council = target && target->council ? target : NULL;
    return found;
}

struct span registrar_claims_group(const struct registrar *registrar)
{
    const struct manifest *acting =
        *registrar->council_id.text ? registrar->council : registrar->owned;
    struct span claims = json_member_span(acting ? acting->json : NULL, "claims");
    return group_id_valid(claims) ? claims : span_make(NULL, 0);
}
