#include "render/sharers.h"

#include "article/marks.h"
#include "timeline/timeline.h"

enum { MOST_NAMED = 8 };

void sharers_add_footer(struct buf *out, struct author_cache *authors, const struct view *view)
{
    struct relations shares =
        timeline_shares_of(view->spool, view->group, &view->row.id, view->row.edited);
    struct map named = {0};
    for (size_t i = shares.count; i-- && named.count <= MOST_NAMED;) {
        struct view share;
        if (view_find(&share, view->viewer, view->spool, NULL, &shares.items[i].owner,
                      VIEW_SHOWN) &&
            map_add(&named, span_of(share.author.text))) {
            buf_add_text(out, MARK_FOOTER_LINE " Shared by ");
            if (named.count > MOST_NAMED)
                buf_add_text(out, "others too");
            else
                author_add_name(out, authors, &share, share.row.from);
            buf_add_text(out, "\r\n");
        }
        view_release(&share);
    }
    map_free(&named, NULL);
    relations_free(&shares);
}
