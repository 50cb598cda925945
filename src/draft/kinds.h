/* The kinds of draft.  Each has a file in draft/kinds that defines two rows: a struct composer, for
 * queueing, and a struct draft_kind, for storing and sending.  unseen-push uses only the second, so
 * the linker leaves composing out of it.  src/README has the order of the calls. */
#ifndef UNSEEN_DRAFT_KINDS_H
#define UNSEEN_DRAFT_KINDS_H

#include "draft/compose.h"
#include "draft/sending.h"

/* A reader's post is of the first kind that claims it, or else of the first that matches it. */
#define DRAFT_KINDS(ROW)                                                                           \
    ROW(mail)                                                                                      \
    ROW(closed)                                                                                    \
    ROW(mail_cancel)                                                                               \
    ROW(manifest)                                                                                  \
    ROW(marker)                                                                                    \
    ROW(share)                                                                                     \
    ROW(quiet_share)                                                                               \
    ROW(share_notice)                                                                              \
    ROW(removal)                                                                                   \
    ROW(membership)                                                                                \
    ROW(decision)                                                                                  \
    ROW(inbox)                                                                                     \
    ROW(renewal)                                                                                   \
    ROW(claim)                                                                                     \
    ROW(key_group)                                                                                 \
    ROW(report)                                                                                    \
    ROW(cancel)                                                                                    \
    ROW(edit)                                                                                      \
    ROW(retraction)                                                                                \
    ROW(reaction)                                                                                  \
    ROW(chat)                                                                                      \
    ROW(post)

/* Whose key signs the article.  The push adds a Key-Ripening only to the user's; any other pays the
 * postage of the one that it has, or of an unripe key. */
enum draft_signer {
    SIGNER_USER,
    SIGNER_OTHER,    /* another author, whose post the user passes on */
    SIGNER_ONE_TIME, /* such a kind also goes apart */
};

/* Where a call may be NULL, its comment gives the default after "NULL:". */

/* How a draft is written and checked.  The calls run in a reading session of the spool, with no
 * secret at hand.  A refusal is EX_DATAERR.  A kind that neither claims nor matches is queued only
 * by draft_queue. */
struct composer {
    bool is_editable; /* the draft is the user's own text, which "queue edit" can open */

    /* Whether a reader's post is of this kind because of where it goes, such as to local.mail. */
    bool (*claims)(struct composition *composition);

    /* Whether a reader's post to a public group is of this kind. */
    bool (*matches)(struct composition *composition);

    /* Writes the draft of a post that was claimed or matched. */
    bool (*compose)(struct composition *composition, struct error *error);

    /* Refuses now what would be refused later.  NULL: vet_draft. */
    bool (*check)(struct composition *composition, struct error *error);
};

/* How a draft is stored and sent.  Only name and label are required. */
struct draft_kind {
    const char *name;  /* stored with the draft, so it never changes */
    const char *label; /* for the user: "chat line" */

    /* The same text may mean something new after other drafts, as a second "yes" in a chat does.
     * Otherwise a text that waits already is not queued again. */
    bool may_recur;

    /* Later drafts for its group build on it, so they wait while it does. */
    bool holds_up;

    enum draft_signer signer;

    /* It is sent on a connection of its own, with no node key, and is not put into the spool. */
    bool goes_apart;

    /* The leaf queues it (draft/due.h), and no reader is shown it.  So nothing is said if it turns
     * out to be needless, or if the spool does not take it. */
    bool is_upkeep;

    /* Fills queued->text and queued->sealed, for a text that must not be on disk.  Equal texts must
     * give an equal queued->text, and others another.  NULL: the text is stored as it is. */
    bool (*seal)(const struct config *config, const struct reading_key *key, struct span text,
                 struct queued *queued, struct error *error);

    /* The push calls the rest, in this order. */

    /* Undoes seal: fills sending->text. */
    enum send_result (*unseal)(struct sending *sending, struct error *error);

    /* Brings text up to date with the spool.  It is also called on queueing.  NULL: it stays. */
    void (*update)(struct spool *spool, const struct key *author, struct buf *text);

    /* Looks at an article that an earlier run signed, before it is offered to the connected peer.
     * May return SEND_REMAKE.  NULL: it is offered as it is. */
    enum send_result (*review)(struct sending *sending, struct error *error);

    /* Adds the signed article to raw, or returns SEND_NEEDLESS.  The peer is connected, no session
     * is open, and no earlier article of this draft can have been taken.  What it changes in
     * sending->queued is saved before the article is offered.  NULL: sending_sign of the text. */
    enum send_result (*make)(struct sending *sending, struct buf *raw, struct error *error);

    /* Called with the peer's answer, when the peer has refused the article for good.  May return
     * SEND_REMAKE or SEND_REMAKE_LATER.  NULL: SEND_REFUSE, with the error as it is. */
    enum send_result (*reconsider)(struct sending *sending, struct span answer,
                                   struct error *error);

    /* Called once a node has sending->queued->article, and again after a crash.  Returns
     * SEND_REMAKE if the article has had no effect. */
    enum send_result (*finish)(struct sending *sending, struct error *error);
};

#define DRAFT_KIND_DECLARATION(name)                                                               \
    extern const struct draft_kind kind_##name;                                                    \
    extern const struct composer composer_##name;
DRAFT_KINDS(DRAFT_KIND_DECLARATION)
#undef DRAFT_KIND_DECLARATION

/* The kinds in order, and NULL after the last. */
const struct draft_kind *kinds_at(size_t index);

/* The other row of that kind. */
const struct composer *kinds_composer(const struct draft_kind *kind);

/* The kind that a text would be of in a public group; NULL for any control but a cancel. */
const struct draft_kind *kinds_of_text(struct span text);

/* The kind of a stored draft; NULL if this version does not know it. */
MUST_CHECK const struct draft_kind *kinds_of(const struct queued *queued);

#endif
