#include "draft/store.h"

#include "base/clock.h"

static bool fill(struct queued *queued, const struct config *config, const struct draft_kind *kind,
                 const struct reading_key *key, struct span text, struct error *error)
{
    *queued = (struct queued){.written = clock_now()};
    buf_add_text(&queued->kind, kind->name);
    struct article draft;
    if (verdict_ok(article_split(text, &draft)))
        buf_add(&queued->blobs, draft.blobs);
    if (kind->seal)
        return kind->seal(config, key, text, queued, error);
    buf_add(&queued->text, text);
    return true;
}

static bool may_recur(const struct draft_kind *kind, struct span text)
{
    const struct draft_kind *inside = kind->seal ? kinds_of_text(text) : NULL;
    return kind->may_recur || (inside && inside->may_recur);
}

bool store_all(const struct config *config, const struct draft_kind *kind,
               const struct reading_key *key, const struct span *texts, size_t count,
               uint32_t *number, struct error *error)
{
    struct queued *all = mem_alloc(count, sizeof *all);
    bool stored = true;
    for (size_t i = 0; stored && i < count; i++)
        stored = fill(&all[i], config, kind, key, texts[i], error);
    stored = stored &&
             outbox_add_all(config->state_dir, all, count, may_recur(kind, *texts), number, error);
    for (size_t i = 0; i < count; i++)
        queued_free(&all[i]);
    free(all);
    return stored;
}

bool store_guarded(const struct config *config, const struct draft_kind *kind,
                   const struct reading_key *key, struct span text, struct span portals,
                   struct outbox_item *replaced, uint32_t *number, struct error *error)
{
    struct queued queued;
    bool filled = fill(&queued, config, kind, key, text, error);
    buf_add(&queued.portals, portals);
    if (replaced)
        *number = replaced->number;
    bool stored = filled && (replaced ? outbox_replace(config->state_dir, replaced, &queued, error)
                                      : outbox_add(config->state_dir, &queued,
                                                   may_recur(kind, text), number, error));
    queued_free(&queued);
    return stored;
}

bool store_draft(const struct config *config, const struct draft_kind *kind,
                 const struct reading_key *key, struct span text, uint32_t *number,
                 struct error *error)
{
    struct queued queued;
    bool stored =
        fill(&queued, config, kind, key, text, error) &&
        outbox_add_past_limit(config->state_dir, &queued, may_recur(kind, text), number, error);
    queued_free(&queued);
    return stored;
}

/* A damaged draft is of no kind here; the push reports it.  One that has moved since it was listed
 * may be of any. */
bool store_look_for(const char *state_dir, const struct draft_kind *kind, const char *header,
                    const char *value, enum store_presence *presence, struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *presence = STORE_ABSENT;
    for (size_t i = 0; listed && *presence != STORE_WAITING && i < list.count; i++) {
        struct queued queued;
        struct error ignored;
        enum file_status status = outbox_load(state_dir, &list.items[i], &queued, &ignored);
        enum store_presence found = status == FILE_MISSING ? STORE_WAITING : STORE_ABSENT;
        if (status == FILE_READ && kinds_of(&queued) == kind &&
            span_is(queued_header(&queued, header), value))
            found = list.items[i].place != OUTBOX_REFUSED         ? STORE_WAITING
                    : llabs(clock_now() - queued.noted) < 7 * DAY ? STORE_JUST_REFUSED
                                                                  : STORE_REFUSED;
        *presence = found > *presence ? found : *presence;
        queued_free(&queued);
    }
    outbox_list_free(&list);
    return listed;
}
