/* How a step in the sending of a draft ends.  Each failure leaves its cause in a struct error. */
#ifndef UNSEEN_DRAFT_RESULT_H
#define UNSEEN_DRAFT_RESULT_H

#include "base/error.h"

enum send_result {
    SEND_OK,     /* the step is done; after the last one, the draft is sent */
    SEND_WAIT,   /* the next run tries this draft again, and this run goes on with the others */
    SEND_REFUSE, /* it cannot be sent as it is, and is set aside for the user */
    SEND_STOP,   /* the disk, the key or the peer has failed: this draft and all after it wait */

    /* These pass from a kind of draft to push/deliver.c, and no further. */
    SEND_NEEDLESS,     /* what the draft asks for is so already: it is done, with no article */
    SEND_REMAKE,       /* the signed article is of no use: drop it, and make another */
    SEND_REMAKE_LATER, /* drop it, and then as SEND_WAIT */
};

/* Each sets the error's text and gives its result: return SEND_WAITING(error, "no inbox yet"). */
#define SEND_WAITING(error, ...)                                                                   \
    (error_set(error, EX_TEMPFAIL, __VA_ARGS__), (enum send_result)SEND_WAIT)
#define SEND_REFUSED(error, ...)                                                                   \
    (error_set(error, EX_DATAERR, __VA_ARGS__), (enum send_result)SEND_REFUSE)

/* For a call whose failure is ours or the connection's, and says nothing about the draft. */
MUST_CHECK static inline enum send_result send_or_stop(bool done)
{
    return done ? SEND_OK : SEND_STOP;
}

#endif
