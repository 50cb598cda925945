#include "render/author.h"

#include "base/clock.h"
#include "people/names.h"
#include "render/header.h"

/* Beyond this many authors the cache starts anew, which bounds its memory. */
enum { CACHED_AUTHORS = 65536 };

void author_cache_free(struct author_cache *cache)
{
    map_free(&cache->names, free);
}

static char *look_up(const struct view *view)
{
    const struct viewer *viewer = view->viewer;
    const char *contact = choices_get(&viewer->choices, CHOICE_CONTACTS, view->author.text);
    struct names names = {view->spool, viewer->names_group, clock_now()};
    struct certificate certificate;
    struct buf name = {0};
    buf_add_text(&name, contact ? "~" : "");
    if (contact) {
        header_add_chosen_name(&name, span_of(contact), &view->author);
    } else if (viewer->names_group && names_of(&names, &view->author, &certificate, 1)) {
        certificate_add_name(&name, &certificate);
        header_add_name(&name, SPAN(""), &view->author);
    }
    char *text = span_dup(buf_span(&name));
    buf_free(&name);
    return text;
}

static const char *known_name(struct author_cache *cache, const struct view *view)
{
    if (!cache->checked)
        cache->any_names =
            choices_count(&view->viewer->choices, CHOICE_CONTACTS) || certificates_any(view->spool);
    cache->checked = true;
    if (!cache->any_names)
        return "";
    if (cache->names.count >= CACHED_AUTHORS)
        author_cache_free(cache);
    void **name = map_slot(&cache->names, span_make(view->author.text, FINGERPRINT_LENGTH));
    if (!*name)
        *name = look_up(view);
    return *name;
}

void author_add_name(struct buf *out, struct author_cache *cache, const struct view *view,
                     struct span claimed)
{
    const char *known = known_name(cache, view);
    if (*known)
        buf_add_text(out, known);
    else
        header_add_name(out, claimed, &view->author);
}
