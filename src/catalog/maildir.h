/* One group's Maildir, as files.  What goes into it is for catalog/mirror.h.
 *
 * A file of ours is named DATE.ID_GROUP.unseen, to which a mail reader adds its flags.  A record in
 * the state folder lists the articles that we have written there.  So one that the user has deleted
 * or filed elsewhere is not written again, and no file is removed that the record does not list.
 *
 * An article can come to look different, as when a label covers it.  The caller gives each such
 * look a number.  Unless that is 0, it is part of the file's name, as ",L=NUMBER" before the flags.
 *
 * The record is saved last.  A run that stops earlier must leave no file unaccounted for, so it
 * first saves a plan beside the record, which lists the articles that it is about to write. */
#ifndef UNSEEN_CATALOG_MAILDIR_H
#define UNSEEN_CATALOG_MAILDIR_H

#include "article/article.h"
#include "base/error.h"
#include "base/map.h"

/* An article that the record lists, or that has a file. */
struct maildir_item {
    struct msgid id;
    bool recorded;
    bool wanted;  /* else maildir_finish removes it, if it is recorded */
    bool planned; /* only the plan says that its file is ours */
    char *file; /* such as "cur/NAME:2,S"; NULL if there is none.  Staged, it is where it will go */
};

/* Zero it before maildir_open. */
struct maildir {
    char *path, *record_path, *plan_path;
    char suffix[32];  /* of the names of our files: "_GROUP.unseen" */
    struct map by_id; /* struct maildir_item */
    struct maildir_item **items;
    size_t count;
    size_t staged; /* items from this one on may be in tmp/ */
    bool changed;  /* so the record is out of date */
};

/* Whether there is a record or a plan for the folder root/group. */
bool maildir_is_ours(const char *state_dir, const char *root, const char *group);

/* Reads the folder root/group and its record, and makes the folder if it is missing.  root is an
 * absolute path.  Call maildir_free either way. */
MUST_CHECK bool maildir_open(struct maildir *maildir, const char *state_dir, const char *root,
                             const char *group, struct error *error);
void maildir_free(struct maildir *maildir);

/* Notes that an article belongs there, and says whether it has yet to be written with that look. */
bool maildir_want(struct maildir *maildir, const struct msgid *id, uint32_t look);

/* Whether a wanted article has a file.  It is then written anew by maildir_rewrite, which keeps its
 * flags, and not by maildir_stage. */
bool maildir_has_file(const struct maildir *maildir, const struct msgid *id);
MUST_CHECK bool maildir_rewrite(struct maildir *maildir, const struct msgid *id, uint32_t look,
                                struct span message, struct error *error);

/* Saves the plan.  Call it before anything is staged. */
MUST_CHECK bool maildir_plan(struct maildir *maildir, const struct msgid_list *missing,
                             struct error *error);

/* Writes a message, given in lines with CRLF, into tmp/.  It takes over the flags of an earlier
 * version, but for "seen". */
MUST_CHECK bool maildir_stage(struct maildir *maildir, const struct msgid *id, uint32_t look,
                              int64_t date, const struct versions *earlier, struct span message,
                              struct error *error);

/* Makes what is staged durable, and moves it to where mail readers look. */
MUST_CHECK bool maildir_deliver(struct maildir *maildir, struct error *error);

/* The flags that a mail reader has given an item's file, such as "FS"; "" if it has no file. */
const char *maildir_flags(const struct maildir_item *item);

/* Removes our files that are not wanted, counts them in *removed, and saves the record. */
MUST_CHECK bool maildir_finish(struct maildir *maildir, uint64_t *removed, struct error *error);

#endif
