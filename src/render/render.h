/* Makes the rendering of a held article.  It is made when it is read, since later articles change
 * it: edits, reactions, pins. */
#ifndef UNSEEN_RENDER_RENDER_H
#define UNSEEN_RENDER_RENDER_H

#include "render/rendering.h"
#include "spool/overview.h"

/* Set style and zero the rest.  It may outlast a session, but remembers where references lead, so
 * make a new one for each request. */
struct renderer {
    const struct style *style;
    struct rendering rendering; /* the last that was made */

    struct spool *spool;
    struct group *group;
    struct msgid_list pinned;
    struct msgid_text *current; /* a cache of IDs that need no leading elsewhere */
    struct buf text, footer;
};

void render_free(struct renderer *renderer);

/* Call this in each session, before rendering the group's articles. */
void render_enter(struct renderer *renderer, struct spool *spool, struct group *group);

/* Without with_body, most articles are not loaded. */
void render_row(struct renderer *renderer, const struct overview *row, bool with_body);

/* Enters the article's group and renders it, in its newest version.  False if there is none.  With
 * only_shown, also if newsreaders are not shown it. */
bool render_by_id(struct renderer *renderer, struct spool *spool, const struct msgid *id,
                  bool only_shown);

#endif
