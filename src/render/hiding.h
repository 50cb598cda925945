/* The one place that decides whether a post is hidden from a viewer, or covered by a warning before
 * its text.  It is worked out at each reading and deletes nothing, so a post is back as soon as its
 * cause has gone.
 *
 * The ignore list, bans and blocks apply to every author.  Reports and warnings do not apply to the
 * user's own posts, a contact's, or mail.  What describes a group is never hidden. */
#ifndef UNSEEN_RENDER_HIDING_H
#define UNSEEN_RENDER_HIDING_H

#include "render/filters.h"
#include "render/view.h"

enum hiding_source {
    HIDING_IGNORED_KEY,
    HIDING_IGNORED_THREAD,
    HIDING_AUTHOR_TAGS,
    HIDING_GROUP_TAGS,
    HIDING_FILTER,
};

/* One cause for hiding or covering a post.  It lasts for the visitor's call. */
struct hiding_cause {
    enum hiding_source source;
    const struct filter *filter;      /* for HIDING_FILTER */
    const struct report_entry *entry; /* for a report or a label */
    struct span reason;               /* of a block; not cleaned */
    unsigned warnings;                /* for tags or a label: those that hide, or that cover */
};

/* It may use the session, but may not ask about a post of another group. */
typedef void hiding_visitor(void *context, const struct view *view,
                            const struct hiding_cause *cause);

/* Whether the post is hidden.  Unless visit is NULL, it gets every cause. */
bool hiding_hides(const struct view *view, hiding_visitor *visit, void *context);

/* The set of warnings (article/warning.h) that the viewer wants before the post's text.  While it
 * is not empty, nothing of the text may be shown elsewhere.  visit is as above. */
unsigned hiding_covers(const struct view *view, hiding_visitor *visit, void *context);

/* Whether all that a key writes in the view's group is hidden, so that its reactions do not count.
 */
bool hiding_hides_key(const struct view *view, const struct key *key);

#endif
