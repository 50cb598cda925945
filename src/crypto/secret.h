/* Memory for passphrases, seeds and opened vaults.  It has guard pages, is kept out of swap and
 * core dumps where the system allows, and is overwritten when freed.  Call sodium_init first. */
#ifndef UNSEEN_CRYPTO_SECRET_H
#define UNSEEN_CRYPTO_SECRET_H

#include "base/mem.h"
#include "base/span.h"

#include <sys/types.h>

/* A zeroed secret is empty.  Its owner may lower len. */
struct secret {
    char *data;
    size_t len;
    size_t room;
};

/* Overwrites the memory, releases it and leaves the secret empty. */
void secret_free(struct secret *secret);

/* Adds len octets for the caller to fill, and returns where they start. */
void *secret_extend(struct secret *secret, size_t len);

void secret_add(struct secret *secret, struct span span);

/* Adds what one read(2) of at most len octets gives, and returns what that returned. */
ssize_t secret_read(struct secret *secret, int fd, size_t len) MUST_CHECK;

/* Reads until the file ends or the secret has limit octets.  False with errno set. */
bool secret_read_all(struct secret *secret, int fd, size_t limit) MUST_CHECK;

/* The contents, never absent, valid until the secret changes. */
struct span secret_span(const struct secret *secret);

/* From here on a crash writes no core dump, which would hold the keys that are on the stack. */
void secret_forbid_core_dumps(void);

#endif
