/* What the user has chosen by command: the file "choices" in the state folder.  It is a JSON object
 * with a version and one member for each list below, which maps texts to texts.  It lies outside
 * the spool because nothing on the network could bring it back. */
#ifndef UNSEEN_CHOICES_CHOICES_H
#define UNSEEN_CHOICES_CHOICES_H

#include "base/error.h"
#include "base/span.h"

#include <jansson.h>
#include <sys/stat.h>

enum choice_list {
    CHOICE_CONTACTS,        /* fingerprint: the user's name for that key */
    CHOICE_KEYS,            /* fingerprint: the whole key, where one was given for a contact */
    CHOICE_IGNORED_KEYS,    /* fingerprint: a label for the list */
    CHOICE_IGNORED_THREADS, /* Message-ID of a thread's first post: a label */
    CHOICE_SUBSCRIBED,      /* Group ID: "", or CHOICES_IMPORTED */
    CHOICE_UNSUBSCRIBED,    /* Group ID: "" */
    CHOICE_ARCHIVED,        /* Message-ID of a post's first version: a label */
    CHOICE_FORMER_NAMES, /* fingerprint, a space and a name that it had as a contact: that name */
    CHOICE_FOLLOWED_PEOPLE,    /* fingerprint: a label.  choices/follows.h changes these three */
    CHOICE_FOLLOWED_GROUPS,    /* Group ID: the fingerprint for whose sake it is followed, or "" */
    CHOICE_UNFOLLOWED_GROUPS,  /* Group ID: "" */
    CHOICE_ARCHIVED_THREADS,   /* Message-ID of a thread's first post: a label */
    CHOICE_TRUSTED_ISSUERS,    /* fingerprint: "".  Its spam reports and labels count everywhere */
    CHOICE_DISTRUSTED_ISSUERS, /* fingerprint: "".  They count nowhere, nor do its blocks */
    CHOICE_LOOKED_UP, /* fingerprint whose avatar is kept: FOLLOWS_DUE, or when a pull asked */
    CHOICE_LIST_COUNT
};

#define CHOICES_IMPORTED "imported"

/* Zeroed, it is empty.  Any number of threads may read it. */
struct choices {
    json_t *file;
    json_t *lists[CHOICE_LIST_COUNT]; /* objects within file, or NULL */
    struct stat loaded;               /* of the file when it was read */
};

/* Reads the file, unless it has not changed since the last call.  A missing file reads as empty.
 * One that is damaged or of a later version fails with EX_IOERR, and never reads as empty. */
MUST_CHECK bool choices_load(struct choices *choices, const char *state_dir, struct error *error);
void choices_free(struct choices *choices);

/* A copy that costs nothing, to be freed like the original. */
struct choices choices_share(const struct choices *choices);

/* The text under key, or NULL.  It lasts until the choices are changed or loaded. */
const char *choices_get(const struct choices *choices, enum choice_list list, const char *key);
size_t choices_count(const struct choices *choices, enum choice_list list);

bool choices_has_group(const struct choices *choices, enum choice_list list, struct span group);

/* Whether a group is stored and shown: by a subscription, by following it, or else by the setting
 * keep. */
bool choices_keeps(const struct choices *choices, const char *keep, struct span group);

/* Steps through a list, oldest entry first:
 *     for (struct choices_entry each = {0}; choices_next(choices, list, &each);) */
struct choices_entry {
    const char *key, *value;
    void *place;
};
bool choices_next(const struct choices *choices, enum choice_list list,
                  struct choices_entry *entry);

/* Loads the choices under a lock, calls change, and saves them durably if that returns true.  It
 * makes the state folder if there is none. */
typedef bool choices_changer(void *context, struct choices *choices, struct error *error);
MUST_CHECK bool choices_change(const char *state_dir, choices_changer *change, void *context,
                               struct error *error);

/* For use within a choices_changer.  Each says whether anything changed.  value is cleaned to one
 * line. */
bool choices_set(struct choices *choices, enum choice_list list, const char *key,
                 struct span value);
bool choices_remove(struct choices *choices, enum choice_list list, const char *key);
bool choices_subscribe(struct choices *choices, const char *group, bool subscribed);

#endif
