#include "action/name_list.h"

#include "base/clock.h"
#include "identity/identity.h"
#include "people/own_name.h"
#include "people/registrar.h"

#include <stdio.h>

static const struct {
    const char *code, *words;
} stages[] = {
    [CLAIM_TO_SEND] = {"queued", "waits for the next push"},
    [CLAIM_COMMITTED] = {"committed", "is committed, and a push reveals it an hour later"},
    [CLAIM_TO_REVEAL] = {"committed", "is committed, and the next push reveals it"},
    [CLAIM_SENT] = {"sent", "is sent, and the registrar has yet to decide"},
    [CLAIM_UNANSWERED] = {"unanswered", "got no answer"},
    [CLAIM_REFUSED] = {"refused", "was refused; local.mail has the reason"},
    [CLAIM_TAKEN] = {"taken", "came to nothing, since another key has the name"},
};

static struct name_row *row_for(struct name_list *names, const char *bare)
{
    struct name_row row = {.stage = CLAIM_DONE};
    snprintf(row.name, sizeof row.name, "%s%s", strchr(bare, '@') ? "" : "@", bare);
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i].name, row.name) == 0)
            return &names->items[i];
    names->items = mem_grow(names->items, names->count, sizeof row);
    names->items[names->count] = row;
    return &names->items[names->count++];
}

static void gather(struct name_list *rows, const struct names *names, const struct upkeep *upkeep)
{
    struct certificate *held = mem_alloc(OWN_NAMES, sizeof *held);
    size_t count = own_name_list(names, &upkeep->user, held);
    for (size_t i = 0; i < count; i++) {
        struct name_row *row = row_for(rows, held[i].name);
        row->kind = held[i].kind;
        row->expires = held[i].expires;
        row->has_lapsed = held[i].expires <= names->now;
    }
    free(held);
    struct claim claim;
    for (size_t i = 0; claims_at(upkeep, i, &claim); i++) {
        enum claim_stage stage = claims_stage(names, &upkeep->user, &claim);
        struct name_row *row = stage == CLAIM_DONE ? NULL : row_for(rows, claim.name);
        if (row) {
            row->action = claim.action;
            row->stage = stage;
        }
    }
    struct registrar registrar = registrar_find(names->spool, names->registrar_group);
    if (!registrar.council)
        rows->unheld_council = registrar.council_id;
}

bool name_list_load(struct name_list *names, const struct config *config, struct error *error)
{
    struct key user;
    struct upkeep upkeep;
    *names = (struct name_list){0};
    enum identity_status status = identity_public(config->state_dir, IDENTITY_AUTHOR, &user, error);
    if (status != IDENTITY_FOUND)
        return status != IDENTITY_FAILED;
    struct spool *spool = upkeep_load(&upkeep, config->state_dir, &user, error)
                              ? spool_open_to_read(config->state_dir, error)
                              : NULL;
    if (spool)
        gather(names, &(struct names){spool, config->names_group, clock_now()}, &upkeep);
    upkeep_free(&upkeep);
    return spool && spool_close(spool, error);
}

void name_list_free(struct name_list *names)
{
    free(names->items);
    *names = (struct name_list){0};
}

json_t *name_list_json(const struct name_list *names)
{
    json_t *list = json_array();
    for (const struct name_row *row = names->items; row < names->items + names->count; row++) {
        struct clock_text expires = clock_format_iso(row->expires);
        bool claims = row->stage != CLAIM_DONE;
        json_array_append_new(list,
                              json_pack("{ss sb ss? ss? ss? ss?}", "name", row->name, "held",
                                        row->expires && !row->has_lapsed, "kind",
                                        row->expires ? certificate_kind_name(row->kind) : NULL,
                                        "expires", row->expires ? expires.text : NULL, "action",
                                        claims ? claims_action_name(row->action) : NULL, "stage",
                                        claims ? stages[row->stage].code : NULL));
    }
    return list;
}

void name_list_add_line(struct buf *out, const struct name_row *name)
{
    static const char *const nouns[] = {"claim", "renewal", "release"};
    buf_printf(out, "%s:", name->name);
    if (name->expires)
        buf_printf(out, " %s %.10s%s", name->has_lapsed ? "lapsed on" : "yours until",
                   clock_format_iso(name->expires).text, name->stage == CLAIM_DONE ? "" : ";");
    if (name->stage != CLAIM_DONE)
        buf_printf(out, " the %s %s", nouns[name->action], stages[name->stage].words);
}
