#include "draft/guarding.h"

#include "article/build.h"
#include "article/marks.h"
#include "files/type.h"
#include "guard/contact_names.h"
#include "guard/forwarded.h"
#include "guard/guard.h"
#include "guard/own_address.h"
#include "guard/portal.h"

static struct fingerprint stand_in_for(const struct viewer *viewer)
{
    return viewer->has_user ? key_fingerprint(&viewer->user) : (struct fingerprint){"anonymous"};
}

bool guarding_hide_address(const struct composition *c, const struct held *parent, struct buf *text)
{
    char *stand_in = mem_printf("%s@" MARK_DOMAIN, stand_in_for(c->viewer).text);
    const struct own_address own = {
        c->aliases, stand_in, parent->raw.len && key_equal(&parent->article.author, c->author),
        parent->article.body};
    bool hidden = own_address_hide(text, &own);
    free(stand_in);
    return hidden;
}

static void undo_names(const struct composition *c, struct buf *text)
{
    guarding_hide_address(c, &(struct held){0}, text);
    contact_names_hide(text, &c->viewer->choices, &(struct quoted){0});
}

/* A reader may save an article in another charset than UTF-8. */
static bool is_text(const struct decoded_file *file)
{
    struct buf text = {0};
    bool is_text = type_add_text(&text, buf_span(&file->octets));
    buf_free(&text);
    return is_text;
}

void guarding_undo_forwards(struct composition *c)
{
    struct decoded *post = c->post;
    struct fingerprint user = stand_in_for(c->viewer);
    /* In a follow-up such headers are an attribution, for which there are finer rules. */
    if (!post->references.len && !post->supersedes.len)
        forwarded_undo(&post->text, user.text);
    for (struct decoded_file *file = post->files; file < post->files + post->file_count; file++) {
        undo_names(c, &file->description);
        if (is_text(file)) {
            forwarded_undo(&file->octets, user.text);
            undo_names(c, &file->octets);
        }
    }
}

/* A control has no text that a portal would copy, and a cancel must never be held up. */
static bool is_guarded(const struct composition *c)
{
    return c->kind->signer != SIGNER_OTHER && !article_ours(buf_span(&c->draft)).control.len;
}

void guarding_find_portals(struct composition *c)
{
    struct span group = article_ours(buf_span(&c->draft)).group;
    if (is_guarded(c) && c->kind->signer == SIGNER_USER)
        portal_add_set(&c->portals, group, groups_manifest(c->spool, groups_find(c->spool, group)));
}

struct span guarding_waived_portals(const struct composition *c, const struct revision *revision)
{
    struct span portals = buf_span(&c->portals);
    bool waived = guard_is_waived(c->post, PORTAL_GUARD) ||
                  (revision && span_equal(revision->portals, portals));
    return waived ? portals : SPAN("");
}

bool guarding_check(const struct composition *c, const struct attaching *attaching,
                    const struct revision *revision, struct span name, struct error *error)
{
    if (!is_guarded(c))
        return true;
    struct guarded guarded = {
        .config = c->config,
        .draft = article_ours(buf_span(&c->draft)),
        .is_private = c->kind->seal != NULL,
        .key = c->viewer->reading_key,
        .portals = guarding_waived_portals(c, revision).len ? SPAN("") : buf_span(&c->portals),
        .post = c->post,
        .goes_unchanged = attaching->goes_unchanged,
        .aliases = c->aliases,
        .public_name = name,
    };
    struct span related = buf_span(&c->related.held.raw);
    bool is_edit = c->post && c->post->supersedes.len;
    guarded.earlier = revision ? revision->draft : is_edit ? related : SPAN("");
    guarded.parent = is_edit ? SPAN("") : related;
    return guard_check(&guarded, error);
}
