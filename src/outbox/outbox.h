/* The drafts, one file each, in the folder "outbox" of the state folder.  A draft changes its place
 * by one rename, so a crash leaves it in exactly one:
 *
 *     new/       only new and retried drafts enter here, whole, so a path unit can watch it
 *     waiting/   unseen-push has taken it up
 *     refused/   kept until the user retries or drops it
 *
 * No outbox yet is an empty one.  Failures have the status EX_IOERR unless
 * another is named. */
#ifndef UNSEEN_OUTBOX_OUTBOX_H
#define UNSEEN_OUTBOX_OUTBOX_H

#include "base/file.h"
#include "outbox/queued.h"

enum outbox_place { OUTBOX_NEW, OUTBOX_WAITING, OUTBOX_REFUSED };

struct outbox_item {
    uint32_t number; /* never given twice */
    enum outbox_place place;
    uint64_t tag; /* the outbox_tag of its text, unless it is refused */
};

struct outbox_list {
    struct outbox_item *items; /* oldest first */
    size_t count;
    size_t waiting, refused; /* the new ones count as waiting */
    uint32_t last_draft;     /* the highest number ever given */
};

/* Reads no draft.  Call outbox_list_free either way. */
MUST_CHECK bool outbox_list(const char *state_dir, struct outbox_list *list, struct error *error);
void outbox_list_free(struct outbox_list *list);

/* Whether a draft with that queued->text waits. */
bool outbox_has_text(const struct outbox_list *list, struct span text);

/* NULL if there is none with that number. */
struct outbox_item *outbox_find(const struct outbox_list *list, uint32_t number);

/* Stores a draft durably.  If the same text waits already, as when a reader that missed our answer
 * posts again, *number is that draft's; if it may recur, only if that is the newest.  A full outbox
 * gives EX_TEMPFAIL. */
MUST_CHECK bool outbox_add(const char *state_dir, const struct queued *queued, bool may_recur,
                           uint32_t *number, struct error *error);

/* The same for one or more drafts: after a failure none has been added.  *number is the first's. */
MUST_CHECK bool outbox_add_all(const char *state_dir, const struct queued *all, size_t count,
                               bool may_recur, uint32_t *number, struct error *error);

/* As outbox_add, but also when the outbox is full. */
MUST_CHECK bool outbox_add_past_limit(const char *state_dir, const struct queued *queued,
                                      bool may_recur, uint32_t *number, struct error *error);

/* FILE_MISSING if it has moved since it was listed.  Call queued_free either way. */
MUST_CHECK enum file_status outbox_load(const char *state_dir, const struct outbox_item *item,
                                        struct queued *queued, struct error *error);

/* A short hash, by which equal texts are found. */
uint64_t outbox_tag(struct span text);

/* For outbox/consents.c, whose file it guards too.  Returns a descriptor to close, or -1. */
MUST_CHECK int outbox_lock(const char *state_dir, struct error *error);

/* Keeps any push from a listed draft until the descriptor that is returned is closed; -1 with
 * EX_TEMPFAIL if a push may be sending it.  A new draft can be had even while a push is busy with
 * others.  Meanwhile call only outbox_load, outbox_hold, outbox_is_held and outbox_remove. */
MUST_CHECK int outbox_reserve(const char *state_dir, const struct outbox_item *item,
                              struct error *error);

/* Removes a listed draft, unless a push may be sending it or an editor has it: EX_TEMPFAIL. */
MUST_CHECK bool outbox_withdraw(const char *state_dir, const struct outbox_item *item,
                                struct error *error);

/* The rest are for whoever holds the run lock "push".  They keep *item up to date.  They may open
 * the spool, since the notice of a refusal goes when its draft is retried or removed. */

/* Moves a new draft to the waiting ones.  errno is ENOENT if it has been withdrawn. */
MUST_CHECK bool outbox_take(const char *state_dir, struct outbox_item *item, struct error *error);

/* Replaces a draft that has been taken. */
MUST_CHECK bool outbox_save(const char *state_dir, const struct outbox_item *item,
                            const struct queued *queued, struct error *error);

/* Saves it, with the reason as its note, and sets it aside with a notice in local.notices.  That
 * group needs no login, so the caller must tell of a sealed draft. */
MUST_CHECK bool outbox_refuse(const char *state_dir, struct outbox_item *item,
                              const struct queued *queued, struct error *error);

/* Makes a draft new again. */
MUST_CHECK bool outbox_retry(const char *state_dir, struct outbox_item *item,
                             const struct queued *queued, struct error *error);

/* Gives a draft another text under its number, and makes it new. */
MUST_CHECK bool outbox_replace(const char *state_dir, struct outbox_item *item,
                               const struct queued *queued, struct error *error);

/* Marks a draft as being edited, until the descriptor that is returned is closed; -1 on failure.
 * The mark moves with the draft, and lasts after the run lock is released. */
MUST_CHECK int outbox_hold(const char *state_dir, const struct outbox_item *item,
                           struct error *error);
bool outbox_is_held(const char *state_dir, const struct outbox_item *item);

MUST_CHECK bool outbox_remove(const char *state_dir, const struct outbox_item *item,
                              struct error *error);

#endif
