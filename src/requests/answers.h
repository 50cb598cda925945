/* The answers in local.commands, one file each in the folder "answers" of the state folder.  Only
 * the newest are kept, and no number is given twice. */
#ifndef UNSEEN_REQUESTS_ANSWERS_H
#define UNSEEN_REQUESTS_ANSWERS_H

#include "base/file.h"
#include "identity/reading_key.h"

#define ANSWERS_GROUP "local.commands"

/* The article that lists the commands has this number, and the answers those after it. */
enum { ANSWERS_HELP_NUMBER = 1 };

struct answer_item {
    uint32_t number;
    bool is_private; /* it is sealed to the reading key */
};

struct answer_list {
    struct answer_item *items; /* oldest first; free them */
    size_t count;
};

/* Reads no answer. */
MUST_CHECK bool answers_list(const char *state_dir, struct answer_list *list, struct error *error);

/* Stores the answer to a command, and removes the oldest.  Neither text needs to be clean. */
MUST_CHECK bool answers_add(const char *state_dir, struct span command, struct span text,
                            bool is_private, struct error *error);

/* Zeroed, it is empty. */
struct answer {
    int64_t date;
    struct buf subject; /* one clean line */
    struct buf body;    /* clean lines with CRLF */
};

/* FILE_MISSING if it has gone, or if key, which may be NULL, does not open it.  Call
 * answers_release either way. */
MUST_CHECK enum file_status answers_load(const char *state_dir, struct answer_item item,
                                         const struct reading_key *key, struct answer *answer,
                                         struct error *error);
void answers_release(struct answer *answer);

#endif
