/* The articles that the user has asked to have fetched with their files.  unseen-serve uses no
 * network, so it notes each as a file in the folder "wanted", for a pull.  Files enter that folder
 * whole, so a path unit can watch it. */
#ifndef UNSEEN_REQUESTS_WANTED_H
#define UNSEEN_REQUESTS_WANTED_H

#include "article/msgid.h"
#include "base/file.h"

struct wanted {
    struct msgid id;
    int64_t asked;
    bool from_reader; /* so the outcome is told in local.commands */
    bool is_private;  /* and there only after a login */
};

MUST_CHECK bool wanted_add(const char *state_dir, const struct wanted *wanted, struct error *error);
MUST_CHECK bool wanted_remove(const char *state_dir, const struct msgid *id, struct error *error);

/* Adds their IDs to ids. */
MUST_CHECK bool wanted_list(const char *state_dir, struct msgid_list *ids, struct error *error);

/* A damaged file reads as an old request that no reader made, so it is not repeated and nobody is
 * told the outcome. */
MUST_CHECK enum file_status wanted_load(const char *state_dir, const struct msgid *id,
                                        struct wanted *wanted, struct error *error);

#endif
