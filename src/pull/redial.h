/* What to do when a connection breaks in the middle of the articles. */
#ifndef UNSEEN_PULL_REDIAL_H
#define UNSEEN_PULL_REDIAL_H

#include "peer/peer.h"

/* Zeroed at the start of a visit. */
struct redial {
    int total;
    int fruitless; /* since the last answer */
    int strikes;   /* against the request that is next */
    int silences;
};

enum redial_plan {
    REDIAL_SAME,      /* connect again, and ask for the same */
    REDIAL_PASS_OVER, /* connect again, but leave out what broke it, so that the rest arrive */
    REDIAL_GIVE_UP,
};

void redial_note_progress(struct redial *redial);
enum redial_plan redial_decide(struct redial *redial, const struct peer *broken);

#endif
