#include "draft/store.h"

#include "base/clock.h"
#include "identity/identity.h"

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

/* A damaged draft is of no kind here; the push reports it. */
static bool outbox_has(const char *state_dir, const struct draft_kind *kind, bool *has,
                       struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(state_dir, &list, error);
    *has = false;
    for (size_t i = 0; listed && !*has && i < list.count; i++) {
        struct queued queued;
        struct error ignored;
        *has = outbox_load(state_dir, &list.items[i], &queued, &ignored) == FILE_READ &&
               kinds_of(&queued) == kind;
        queued_free(&queued);
    }
    outbox_list_free(&list);
    return listed;
}

static bool renew(const struct config *config, const struct draft_kind *kind, struct error *error)
{
    struct key author;
    enum identity_status status =
        identity_public(config->state_dir, IDENTITY_AUTHOR, &author, error);
    if (status != IDENTITY_FOUND)
        return status != IDENTITY_FAILED;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    struct buf text = {0};
    bool done = kind->renew(spool, config, &author, &text, error), waits;
    uint32_t number;
    done = spool_close(spool, error) && done;
    if (done && text.len)
        done = outbox_has(config->state_dir, kind, &waits, error) &&
               (waits || store_draft(config, kind, NULL, buf_span(&text), &number, error));
    buf_free(&text);
    return done;
}

bool store_renewals(const struct config *config, struct error *error)
{
    const struct draft_kind *kind;
    for (size_t row = 0; (kind = kinds_at(row)); row++)
        if (kind->renew && !renew(config, kind, error))
            return false;
    return true;
}
