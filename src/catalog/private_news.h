/* What a pull has opened for the user besides letters.  Only the reading key tells whether a reader
 * would show it. */
#ifndef UNSEEN_CATALOG_PRIVATE_NEWS_H
#define UNSEEN_CATALOG_PRIVATE_NEWS_H

#include "config/config.h"
#include "crypto/key.h"

struct private_news {
    uint32_t last_mail, last_submission; /* the numbers that had been given before */
    uint64_t replies;                    /* from closed groups, in local.mail */
    uint64_t submissions;                /* that wait in local.queue */
};

/* Call the first before the opening, and the second after it.  Each opens a session. */
MUST_CHECK bool private_news_start(struct private_news *news, const char *state_dir,
                                   struct error *error);
MUST_CHECK bool private_news_count(struct private_news *news, const struct config *config,
                                   const struct log *log, const struct key_pair *user,
                                   struct error *error);

#endif
