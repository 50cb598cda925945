/* A held article as one person may see it.  unseen-serve, unseen-ctl and the drafts all read
 * through a view, so they agree on which version that is and on whether it is shown at all.
 * render/render.h turns a view into text.
 *
 * For a viewer with the reading key, a private article is its opened copy (private/plain.h).
 *
 * Whether an article is shown can change after it is stored, in two ways.  For everybody, by
 * articles_show and articles_hide, which give and take its number.  For one viewer, by
 * render/hiding.h, which is asked at each reading and leaves the numbers alone. */
#ifndef UNSEEN_RENDER_VIEW_H
#define UNSEEN_RENDER_VIEW_H

#include "outbox/notices.h"
#include "render/viewer.h"
#include "spool/overview.h"

/* Where a local group has an article of another group. */
struct view_place {
    const struct local_group *local; /* NULL for none */
    uint32_t number;
};

struct view_sender {
    const char *name, *address;
};

/* It lasts no longer than its session, nor than the row that it was made from.  After any call
 * that makes one, call view_release whatever the result. */
struct view {
    const struct viewer *viewer;
    struct spool *spool;
    struct group *group;            /* NULL for what is in a local group alone */
    const char *newsgroup;          /* the group's ID, or that local group's name */
    struct overview row;            /* its number is the one in newsgroup, or 0 */
    struct fingerprint author;      /* of row.author */
    bool is_notice;                 /* the leaf wrote it, so it has no author */
    struct view_sender notice_from; /* if set, a notice is shown as from there */
    bool is_mail;                   /* a private message, or a notice among them */
    bool is_submission;             /* a post that waits for the viewer's approval */
    struct msgid enclosed_in;       /* the private message that brought a submission */
    struct view_place reached_in;   /* for a local group to set, if it gave the view */
    bool loaded;                    /* whether held is set */
    bool is_encrypted;              /* held is a closed group's post, opened or not */
    struct held held;
};

void view_release(struct view *view);

/* The view of a row of the group's overview, not yet loaded.  False if it is not shown. */
MUST_CHECK bool view_of_row(struct view *view, const struct viewer *viewer, struct spool *spool,
                            struct group *group, const struct overview *row);

/* Sets view->held, if it is not set yet.  False if the article cannot be read. */
MUST_CHECK bool view_load(struct view *view);

/* The first version of the post that began the view's thread, as far as the spool knows. */
struct msgid view_thread(const struct view *view);

enum view_scope {
    VIEW_SHOWN, /* only what newsreaders are shown */
    VIEW_HELD,  /* also control articles, reactions and the like */
};

/* The loaded view of the newest version of the article id.  Unless group is NULL, it must be in
 * that group. */
MUST_CHECK bool view_find(struct view *view, const struct viewer *viewer, struct spool *spool,
                          const struct group *group, const struct msgid *id, enum view_scope scope);

/* The loaded view of the held article that arrived first after *sequence, which it advances.  False
 * if there is none; else *shown tells whether newsreaders are shown it. */
MUST_CHECK bool view_next(struct view *view, const struct viewer *viewer, struct spool *spool,
                          uint64_t *sequence, bool *shown);

/* For a local group that keeps its own articles: the loaded view of one, which takes over held.
 * False if it is not shown. */
MUST_CHECK bool view_of_local(struct view *view, const struct viewer *viewer, struct spool *spool,
                              const char *newsgroup, uint32_t number, struct held *held);

/* The loaded view of an opened private message of any list, under that number in local.mail.  False
 * if the viewer cannot open it.  Unless number is 0, also false if it is not shown. */
MUST_CHECK bool view_of_mail(struct view *view, const struct viewer *viewer, struct spool *spool,
                             const struct msgid *id, uint32_t number);

/* The inbox that an answer to a private message goes to; "" if there is none. */
struct group_id view_reply_inbox(const struct view *view);

/* The loaded view of what the leaf has written.  It copies the id, date, subject and body. */
void view_of_notice(struct view *view, const struct viewer *viewer, struct spool *spool,
                    const char *newsgroup, uint32_t number, const struct article *notice);

#endif
