/* Turns a view into the headers and text that people read.  That is done at each reading, since
 * later articles change it: edits, reactions, pins. */
#ifndef UNSEEN_RENDER_RENDER_H
#define UNSEEN_RENDER_RENDER_H

#include "render/author.h"
#include "render/references.h"
#include "render/rendering.h"
#include "render/view.h"

/* Set style and zero the rest.  It may outlast a session, but it caches which posts were edited, so
 * make a new one for each request. */
struct renderer {
    const struct style *style;
    struct rendering rendering; /* the last that was made */

    struct references_cache references;
    struct author_cache authors;
    uint32_t group; /* the index of the group that the next five are for */
    const struct local_group *reached_in;
    bool in_timeline, in_replies; /* its articles may be in that local group too */
    struct msgid_list pinned;
    struct fingerprint owner; /* "" if it has none */
    struct buf text, footer;
};

void render_free(struct renderer *renderer);

/* Fills renderer->rendering.  Without with_body, the article is loaded only if its row does not
 * tell its size, and the rendering's body is not to be used. */
void render_view(struct renderer *renderer, struct view *view, bool with_body);

#endif
