#include "crypto/secret.h"

#include <errno.h>
#include <sodium.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64, /* sodium_malloc aligns the end of a block, so its size decides its start */
    READ_OCTETS = 65536,
};

void secret_free(struct secret *secret)
{
    sodium_free(secret->data);
    *secret = (struct secret){0};
}

void *secret_extend(struct secret *secret, size_t len)
{
    size_t before = secret->len;
    if (!secret->data || len > secret->room - before) {
        size_t room = (2 * before + len + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
        char *data = mem_checked(sodium_malloc(room));
        if (secret->data)
            memcpy(data, secret->data, before);
        secret_free(secret);
        *secret = (struct secret){data, before, room};
    }
    secret->len += len;
    return secret->data + before;
}

void secret_add(struct secret *secret, struct span span)
{
    if (span.len)
        memcpy(secret_extend(secret, span.len), span.data, span.len);
}

ssize_t secret_read(struct secret *secret, int fd, size_t len)
{
    ssize_t got = read(fd, secret_extend(secret, len), len);
    secret->len -= len - (got > 0 ? (size_t)got : 0);
    return got;
}

bool secret_read_all(struct secret *secret, int fd, size_t limit)
{
    while (secret->len < limit) {
        size_t left = limit - secret->len;
        ssize_t got = secret_read(secret, fd, left < READ_OCTETS ? left : READ_OCTETS);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0;
    }
    return true;
}

struct span secret_span(const struct secret *secret)
{
    return span_make(secret->data ? secret->data : "", secret->len);
}

void secret_forbid_core_dumps(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}
