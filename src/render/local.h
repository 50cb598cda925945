/* The groups that the leaf makes, such as local.notices.  Each is a numbered list of references to
 * articles or notices, and one row of the table in local.c.  The row says where its list is kept;
 * unseen-serve knows none of them by name. */
#ifndef UNSEEN_RENDER_LOCAL_H
#define UNSEEN_RENDER_LOCAL_H

#include "outbox/outbox.h"
#include "render/view.h"
#include "requests/answers.h"
#include "spool/lists.h"
#include "spool/mail.h"

#define OUTBOX_GROUP "local.outbox"

struct local_ref {
    uint32_t number; /* never given twice */
    struct msgid id;
    int64_t arrived; /* by our clock; a row may leave this to its view call */
};

struct local_extent {
    uint32_t count, low, high;
    int64_t created;
};

/* One request's access to the lists.  Set viewer and commands, and spool in each session, and zero
 * the rest.  As in a session, calls return no errors: after a failure they find nothing, and
 * local_end tells. */
struct local_reader {
    const struct viewer *viewer;
    /* The text of the first article of local.commands.  That group and local.outbox are there to be
     * posted to, so they are offered only if this is set, as it is for a newsreader. */
    const char *commands;
    struct spool *spool;

    struct error error;
    bool has_answers, has_drafts; /* each list is read once, when first needed */
    struct answer_list answers;
    struct outbox_list drafts;
    uint32_t mail_seen; /* the highest number of local.mail that has been viewed */
    struct buf detail;  /* what a list stores with the reference that was found last */
};

/* True if all went well. */
MUST_CHECK bool local_end(struct local_reader *reader, struct error *error);

struct local_group {
    const char *name, *title;
    char status;      /* as in LIST: 'y' if it takes posts, else 'n' */
    bool needs_login; /* it is listed, but a reader who has not logged in gets 480 */

    enum mail_list mail_list; /* that has its articles under their own IDs; or MAIL_UNLISTED */

    /* False if this viewer is not offered the group. */
    bool (*measure)(struct local_reader *reader, struct local_extent *extent);

    /* The first reference from that number upwards, or downwards.  False if there is none. */
    bool (*seek)(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref);

    /* The reference to an ID.  NULL will do if the IDs are those of held articles, of mail_list, or
     * from local_make_id. */
    bool (*find)(struct local_reader *reader, const struct msgid *id, struct local_ref *ref);

    /* False if it has gone or is not shown.  view is zeroed, and the caller releases it. */
    bool (*view)(struct local_reader *reader, struct local_ref *ref, struct view *view);
};

/* The row after `after`, or with NULL the first; NULL at the end. */
const struct local_group *local_next(const struct local_group *after);

/* The row of that name, or NULL. */
const struct local_group *local_named(struct span name);

/* As view_find for any group, but also finds what is in a local group alone. */
MUST_CHECK bool local_find_view(struct local_reader *reader, const struct msgid *id,
                                enum view_scope scope, struct view *view);

/* The extent of a list that the spool keeps. */
struct local_extent local_measure_list(struct spool *spool, enum list list);

/* The same for a list of mail, which counts as created when its oldest message came; and a row's
 * seek for such a list. */
struct local_extent local_measure_mail(struct spool *spool, enum mail_list list);
bool local_seek_mail(struct spool *spool, enum mail_list list, uint32_t from, bool backwards,
                     struct local_ref *ref);

/* The Message-ID of an article that has nothing but a number in that group, and the reverse: 0 for
 * any other ID. */
struct msgid local_make_id(const char *group, uint32_t number);
uint32_t local_read_id(const char *group, const struct msgid *id);

/* The rows, each in a file of its own */
extern const struct local_group local_timeline, local_notices, local_replies, local_mail,
    local_queue, local_outbox, local_commands;

#endif
