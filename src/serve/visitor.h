/* Who is at the other end of a connection. */
#ifndef UNSEEN_SERVE_VISITOR_H
#define UNSEEN_SERVE_VISITOR_H

#include "config/config.h"

/* Zeroed, it is a reader on a pipe. */
struct visitor {
    /* It is not known to be the leaf's own account, nor one that "readers" names. */
    bool is_stranger;
    char account[64]; /* of a stranger on this machine, if the kernel can name it; else "" */
};

/* Whether other machines can reach this socket. */
bool visitor_may_be_remote(int fd);

/* A hash of the address that it comes from, never 0; or 0 if it has none. */
uint16_t visitor_source(int fd);

/* Sets is_stranger and account. */
void visitor_identify(struct visitor *visitor, int fd, const struct config *config,
                      const struct log *log);

/* Warns of each name in "readers" that is no account. */
void visitor_check_readers(const struct config *config, const struct log *log);

#endif
