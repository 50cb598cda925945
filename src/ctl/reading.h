/* The viewer of a command that reads many articles, and private ones only if asked to. */
#ifndef UNSEEN_CTL_READING_H
#define UNSEEN_CTL_READING_H

#include "config/options.h"
#include "render/viewer.h"

#define READING_PRIVATE_OPTION(flag_address)                                                       \
    {                                                                                              \
        "private", .flag = (flag_address), .help = "also private mail and closed groups"           \
    }

/* Zero it first. */
struct reading {
    struct viewer viewer;
    struct reading_key *key;
};

/* With with_private it may ask for the passphrase.  Call reading_end either way. */
MUST_CHECK bool reading_start(struct reading *reading, const struct invocation *run,
                              bool with_private, struct error *error);
void reading_end(struct reading *reading);

#endif
