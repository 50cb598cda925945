#include "files/own.h"

#include "article/attachment.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/lock.h"
#include "base/map.h"
#include "outbox/outbox.h"
#include "spool/file_uses.h"

#include <errno.h>
#include <unistd.h>

/* A descriptor to close, or -1 with errno set. */
static int lock_folder(const char *state_dir, enum lock_mode mode, int seconds, struct error *error)
{
    struct path path = store_folder(state_dir, STORE_OWN);
    return file_make_folder(path.text, error) ? lock_path(path.text, true, mode, seconds, error)
                                              : -1;
}

bool own_put(struct own_hold *hold, const char *state_dir, struct span octets, struct error *error)
{
    if (!hold->held)
        hold->fd = lock_folder(state_dir, LOCK_SHARED, LIMIT_LOCK_SECONDS, error);
    hold->held = hold->fd >= 0;
    struct blob blob = blob_of(octets);
    return hold->held && store_put(state_dir, STORE_OWN, &blob.id, octets, error);
}

void own_release(struct own_hold *hold)
{
    if (hold->held)
        close(hold->fd);
    hold->held = false;
}

static bool note_use(void *used, const struct file_use *use)
{
    (void)use;
    *(bool *)used = true;
    return false;
}

/* Leaves in list the files that no held article names. */
static bool drop_used(const char *state_dir, struct store_list *list, struct error *error)
{
    if (!list->count)
        return true;
    struct spool *spool = spool_open_to_read(state_dir, error);
    size_t kept = 0;
    for (size_t i = 0; spool && i < list->count; i++) {
        bool used = false;
        file_uses_walk(spool, &list->items[i].blob.id, note_use, &used);
        if (!used)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    return spool && spool_close(spool, error);
}

static void add_named(struct map *named, struct span blobs)
{
    struct attachments found;
    if (blobs.len && attachment_parse_blobs(blobs, &found))
        for (size_t i = 0; i < found.blob_count; i++)
            map_add(named, span_of(found.blobs[i].id.text));
}

/* False if a draft could not be read, as when a push has just moved it: it may name any file. */
static bool read_drafts(const char *state_dir, struct map *named)
{
    struct outbox_list drafts;
    struct error unreported;
    bool read = outbox_list(state_dir, &drafts, &unreported);
    for (size_t i = 0; read && i < drafts.count; i++) {
        struct queued queued;
        struct article article;
        read = outbox_load(state_dir, &drafts.items[i], &queued, &unreported) == FILE_READ;
        add_named(named, buf_span(&queued.blobs));
        if (verdict_ok(article_split(buf_span(&queued.article), &article)))
            add_named(named, article.blobs);
        if (verdict_ok(article_split(buf_span(&queued.envelope), &article)))
            add_named(named, article.blobs);
        queued_free(&queued);
    }
    outbox_list_free(&drafts);
    return read;
}

/* A draft is removed only after its article is held, so the drafts are read first. */
static bool remove_unnamed(const char *state_dir, struct store_list *list, struct error *error)
{
    struct map named = {0};
    if (!read_drafts(state_dir, &named))
        list->count = 0;
    bool done = drop_used(state_dir, list, error);
    for (size_t i = 0; done && i < list->count; i++)
        if (!map_get(&named, span_of(list->items[i].blob.id.text)))
            done = store_remove(state_dir, &list->items[i], error);
    map_free(&named, NULL);
    return done;
}

bool own_sweep(const char *state_dir, const struct store_list *list, struct error *error)
{
    struct store_list unused = {mem_alloc(list->count, sizeof *list->items), 0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].part == STORE_OWN)
            unused.items[unused.count++] = list->items[i];
    bool done = drop_used(state_dir, &unused, error);
    if (done && unused.count) {
        /* While a draft is being made, the sweep is left for next time. */
        int lock = lock_folder(state_dir, LOCK_EXCLUSIVE, 0, error);
        done = lock < 0 ? errno == EWOULDBLOCK : remove_unnamed(state_dir, &unused, error);
        if (lock >= 0)
            close(lock);
    }
    free(unused.items);
    return done;
}
