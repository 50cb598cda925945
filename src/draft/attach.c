#include "draft/attach.h"

#include "base/caller.h"
#include "base/file.h"
#include "base/limits.h"
#include "catalog/group_name.h"
#include "draft/kinds.h"
#include "files/attached.h"
#include "files/describe.h"
#include "files/reencode.h"
#include "render/access.h"

static bool read_file(struct decoded *post, const char *path, struct error *error)
{
    struct decoded_file *file = decode_add_file(post, error);
    if (!file)
        return false;
    const char *slash = strrchr(path, '/');
    buf_add_text(&file->name, slash ? slash + 1 : path);
    bool read = caller_read(path, LIMIT_PICTURE_OCTETS, &file->octets, error) == FILE_READ;
    if (!read)
        error->status = EX_DATAERR;
    return read;
}

bool attach_read(struct decoded *post, const char *const *paths, struct error *error)
{
    for (; paths && *paths; paths++)
        if (!read_file(post, *paths, error))
            return false;
    return true;
}

static bool blame(const struct decoded *post, size_t index, struct error *error)
{
    struct buf name = {0};
    decode_add_file_name(&name, post, index);
    error_wrap(error, "cannot attach %s", buf_text(&name));
    buf_free(&name);
    return false;
}

static const json_t *rule_of(const struct manifest *manifest)
{
    return json_object_get(manifest->json, "attachments");
}

/* The size to aim for.  A group that takes no files is told at once; the other checks come later.
 */
static bool find_limit(const struct config *config, const struct decoded *post, uint64_t *limit,
                       struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    const struct manifest *manifest =
        groups_manifest(spool, group_name_find(spool, span_trim(buf_span(&post->newsgroups))));
    *limit = manifest ? attachment_max_size(rule_of(manifest), manifest->type != GROUP_OPEN)
                      : BLOB_MAX_PRIVATE_FILE;
    return spool_close(spool, error) &&
           (*limit ||
            error_set(error, EX_DATAERR, "no attachments are taken there; send the text alone"));
}

/* A name that promises a picture is believed as far as this: the user expects its metadata to go.
 */
static bool is_named_as_picture(struct span name)
{
    static const char *const endings[] = {".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (name.len > strlen(endings[i]) &&
            span_is_nocase(span_skip(name, name.len - strlen(endings[i])), endings[i]))
            return true;
    return false;
}

static bool clean(struct buf *cleaned, const struct decoded_file *file, uint64_t limit,
                  struct error *error)
{
    struct span octets = buf_span(&file->octets);
    struct file_type type = type_of(octets);
    struct picture picture;
    if (!octets.len)
        return error_set(error, EX_DATAERR, "it is empty");
    if (type_is_picture(type) || type.family == TYPE_HEIF)
        return reencode_picture(cleaned, octets, limit, &picture, error);
    if (type.family == TYPE_OTHER_PICTURE)
        return true; /* for the metadata guard to stop */
    if (type_belies(type, buf_span(&file->type)) || is_named_as_picture(buf_span(&file->name)))
        return error_set(error, EX_DATAERR, "it is labelled as a picture, but is %s",
                         type.family == TYPE_TEXT ? "text, such as HTML or SVG" : "not one");
    return true;
}

bool attach_clean(struct attaching *attaching, const struct config *config,
                  const struct decoded *post, struct error *error)
{
    uint64_t limit = 0;
    if (post->file_count && !find_limit(config, post, &limit, error))
        return false;
    for (size_t i = 0; i < post->file_count; i++)
        if (!clean(&attaching->cleaned[i], &post->files[i], limit, error))
            return blame(post, i, error);
    return true;
}

/* An edit keeps its files, and a reader may send them again as we served them. */
static bool is_kept(const char *state_dir, const struct attachments *kept, struct span octets)
{
    struct buf held = {0};
    struct error unreported;
    bool same = false;
    for (size_t i = 0; !same && i < kept->file_count; i++) {
        struct attached old = attached_of(kept, i);
        if (old.size != octets.len)
            continue;
        struct blob blob = blob_of(octets);
        same = old.encrypted ? attached_read(state_dir, &old, &held, &unreported) &&
                                   span_equal(buf_span(&held), octets)
                             : blob_id_equal(&old.blob.id, &blob.id);
    }
    buf_free(&held);
    return same;
}

static bool describe_one(struct attaching *attaching, struct composition *c, size_t index,
                         struct error *error)
{
    const struct decoded_file *file = &c->post->files[index];
    const struct buf *cleaned = &attaching->cleaned[index];
    struct span octets = buf_span(cleaned->len ? cleaned : &file->octets);
    struct article draft;
    struct attachments kept;
    bool encrypt = c->kind->seal != NULL;
    if (!verdict_ok(article_split(buf_span(&c->draft), &draft)) || draft.control.data ||
        !article_kind_is_text(draft.kind))
        return error_set(error, EX_DATAERR, "only a post or a message can have files");
    if (verdict_ok(attachment_parse(&draft, &kept)) &&
        is_kept(c->config->state_dir, &kept, buf_span(&file->octets)))
        return true;
    attaching->any_cleaned |= cleaned->len > 0;
    attaching->goes_unchanged[index] = !cleaned->len;
    /* The manifest of an inbox may not be known before the push. */
    if (c->manifest && !describe_check_file(span_of(type_of(octets).media), octets.len, encrypt,
                                            rule_of(c->manifest), error))
        return false;
    struct new_file added = {octets, buf_span(&file->description), encrypt, c->viewer->reading_key,
                             c->manifest ? attachment_max_size(rule_of(c->manifest), true)
                                         : BLOB_MAX_PRIVATE_FILE};
    return describe_add_file(&c->draft, &attaching->blobs[index], &added, error);
}

bool attach_describe(struct attaching *attaching, struct composition *c, struct error *error)
{
    for (size_t i = 0; i < c->post->file_count; i++)
        if (!describe_one(attaching, c, i, error))
            return blame(c->post, i, error);
    return true;
}

bool attach_store(struct attaching *attaching, const char *state_dir, struct error *error)
{
    for (size_t i = 0; i < ATTACHMENT_MAX; i++)
        if (attaching->blobs[i].len &&
            !own_put(&attaching->hold, state_dir, buf_span(&attaching->blobs[i]), error))
            return false;
    return true;
}

void attach_free(struct attaching *attaching)
{
    for (size_t i = 0; i < ATTACHMENT_MAX; i++) {
        buf_free(&attaching->cleaned[i]);
        buf_free(&attaching->blobs[i]);
    }
    own_release(&attaching->hold);
}
