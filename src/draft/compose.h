/* Makes a draft of a decoded post, by finding its group and its kind.  It also has the helpers that
 * the kinds share. */
#ifndef UNSEEN_DRAFT_COMPOSE_H
#define UNSEEN_DRAFT_COMPOSE_H

#include "config/config.h"
#include "mime/decode.h"
#include "render/addressees.h"
#include "render/view.h"

/* Set the fields up to aliases, zero the rest, and call compose_free in the end. */
struct composition {
    const struct config *config;
    struct spool *spool;
    const struct viewer *viewer; /* with the reading key, if the writer has it */
    const struct key *author;    /* without a key, zeros: a stranger to every group */
    int level;                   /* how far that has ripened */
    struct decoded *post;        /* is used up.  NULL for a draft that a command has written */
    size_t from_octets;          /* the length of the user's name, which the push adds */

    bool from_reader;              /* so it is private only after a login */
    const struct aliases *aliases; /* set it too, for a post */

    char name[GROUP_ID_MAX + 2];     /* of the group, as it was typed but in lower case */
    struct group *group;             /* NULL unless it is held and listed */
    const struct manifest *manifest; /* that group's */
    struct view related;             /* the parent, or what is edited or cancelled; if held */
    struct buf references;
    struct buf own_text; /* of a new post or a follow-up, as guard/attribution.h finds it */

    const struct draft_kind *kind; /* the results */
    const char *label;             /* the kind's, unless it knows a better word */
    struct buf remarks;            /* for the receipt; see compose_remark */
    bool has_files;                /* so it needs no text */
    bool to_moderators;
    struct buf draft;
    struct buf portals;       /* of its group, as guard/portal.h writes them */
    struct group_id *inboxes; /* of a private message: it is queued once for each */
    size_t inbox_count;
    struct addressees addressees; /* those whom its recipients are told of */
};

/* The calls that can fail do so with EX_DATAERR. */

/* Fills kind and draft.  Whether the group takes the result is for compose_check to say. */
MUST_CHECK bool compose_draft(struct composition *c, struct error *error);

/* Brings the draft up to date with the spool, and has its kind check it. */
MUST_CHECK bool compose_check(struct composition *c, struct error *error);

void compose_free(struct composition *c);

/* The rest is for the kinds. */

/* Composes the post as for a public group, and sets kind only if none has claimed it.  It is for a
 * kind that wraps the others, as that of a closed group does.  group must be set. */
MUST_CHECK bool compose_plain(struct composition *c, struct error *error);

/* Composes the rest of a private message, once related and references are set. */
MUST_CHECK bool compose_message(struct composition *c, struct error *error);

/* Refuses a post that answers something private outside its own group.  A reader that has not
 * logged in gets EX_NOPERM for any parent that is not known to be public. */
MUST_CHECK bool compose_keep_private(const struct composition *c, struct error *error);

/* Adds the network's own Message-IDs in a header.  Any other may name the user's machine. */
void compose_add_ids(struct msgid_list *ids, struct span header);

/* Sets references to these IDs.  If they are too many, it keeps the first and the last ones. */
void compose_set_references(struct composition *c, const struct msgid_list *ids);

/* Loads as related the post that the first ID in header names.  action is for the refusal. */
MUST_CHECK bool compose_load_named(struct composition *c, struct span header, const char *action,
                                   struct error *error);

/* Tells the user, in the receipt, that words of theirs are not sent as typed. */
void compose_remark(struct composition *c, const char *remark);

/* Sets own_text, and takes out local times, the user's address and names for contacts.  parent is
 * the post that is quoted, and may be empty. */
void compose_read_quotation(struct composition *c, const struct held *parent);

/* Whether the user typed the subject.  In a follow-up the reader makes one from the parent's. */
bool compose_has_own_subject(const struct composition *c);

/* The emoji, if the user's own text in a follow-up to a post is prefix and then one emoji, or its
 * shortcode such as ":+1:".  Else absent. */
struct span compose_own_emoji(const struct composition *c, const char *prefix);

/* Adds Subject, References, Content-Type and Message-Kind. */
void compose_add_head(struct composition *c, struct span subject, bool markdown,
                      struct span message_kind);

/* Adds Tags, Content-Language and the text, which may be empty only if there are files. */
MUST_CHECK bool compose_add_text(struct composition *c, struct error *error);

#endif
