/* The actions of "unseen-ctl manage", each of which queues a draft.  manage.c has their table. */
#ifndef UNSEEN_CTL_MANAGE_H
#define UNSEEN_CTL_MANAGE_H

#include "ctl/output.h"
#include "draft/kinds.h"

struct manage {
    const struct invocation *run;
    bool yes;
    const char *verb;
    const char *object; /* the NAME, GROUP or ID after it */
    char **rest;        /* the words after that, and then NULL */
    struct key user;
    struct group_id group; /* for the action to set */
    struct buf draft;
    uint32_t number; /* of the first draft that was queued */
    size_t queued;
};

/* Queues manage->draft, which it empties, and says so.  what names it for the user. */
MUST_CHECK bool manage_queue_draft(struct manage *manage, const struct draft_kind *kind,
                                   const char *what, struct error *error);

/* Adds the words as one text, in lines that end in newline but for the last. */
MUST_CHECK bool manage_add_note(struct buf *out, char **words, const char *newline,
                                struct error *error);

/* Fails with EX_DATAERR before "private on".  what needs it. */
MUST_CHECK bool manage_require_private(const struct manage *manage, const char *what,
                                       struct error *error);

/* Queues a cancel of each post, with the words as its note. */
MUST_CHECK bool manage_cancel_posts(struct manage *manage, const struct msgid_list *posts,
                                    char **note, struct error *error);

typedef bool manage_action(struct manage *manage, struct error *error);

/* manage_group.c */
manage_action manage_new, manage_set, manage_remove, manage_ban, manage_clear, manage_member;

/* manage_post.c */
manage_action manage_mark, manage_decide, manage_list_queue;

#endif
