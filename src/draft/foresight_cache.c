/* The file is a line with its version, the number of drafts, a hash of all that the result depends
 * on and of the result itself, and then the result. */
#include "draft/foresight_cache.h"

#include "base/file.h"
#include "base/pack.h"
#include "crypto/hash.h"

#include <fcntl.h>
#include <unistd.h>

#define HEAD "unseen-foreseen 1\n"

enum {
    FEWEST_DRAFTS = 10, /* fewer are read as quickly */
    COUNT_WIDTH = 4,
    MOST_OCTETS = 1 << 20,
};

static struct path path_of(const struct foresight_basis *basis)
{
    return path_make("%s/outbox/.foreseen", basis->state_dir);
}

/* A waiting draft's tag is a hash of its text, and a push moves it without changing that. */
static struct hash hash_for(const struct foresight_basis *basis, size_t count, struct span body)
{
    struct buf inputs = {0};
    pack_text(&inputs, basis->group);
    pack_octets(&inputs, hash_of(basis->held).octets, HASH_SIZE);
    for (const struct outbox_item *item = basis->drafts->items; count--; item++) {
        pack_number(&inputs, item->number, 4);
        pack_number(&inputs, item->place == OUTBOX_REFUSED ? 0 : item->tag, 8);
    }
    struct hash hash = hash_labelled(HEAD, buf_span(&inputs), body);
    buf_free(&inputs);
    return hash;
}

size_t foresight_cache_load(const struct foresight_basis *basis, struct buf *body)
{
    struct path path = path_of(basis);
    struct buf file = {0};
    struct error ignored;
    struct hash stored;
    bool usable = file_read(path.text, MOST_OCTETS, &file, &ignored) == FILE_READ;
    struct span rest = buf_span(&file);
    usable = usable && span_eat(&rest, HEAD);
    size_t count = (size_t)unpack_number(&rest, COUNT_WIDTH);
    unpack_octets(&rest, &stored, HASH_SIZE);
    usable = usable && count <= basis->drafts->count &&
             !memcmp(hash_for(basis, count, rest).octets, stored.octets, HASH_SIZE);
    buf_add(body, usable ? rest : basis->held);
    buf_free(&file);
    return usable ? count : 0;
}

/* It is not synced, and two may write at once: the hash then shows that it is not whole. */
void foresight_cache_save(const struct foresight_basis *basis, struct span body)
{
    struct path path = path_of(basis);
    unlink(path.text);
    size_t count = basis->drafts->count;
    int fd =
        count < FEWEST_DRAFTS ? -1 : open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        struct buf file = {0};
        buf_add_text(&file, HEAD);
        pack_number(&file, count, COUNT_WIDTH);
        pack_octets(&file, hash_for(basis, count, body).octets, HASH_SIZE);
        buf_add(&file, body);
        if (!file_write_fd(fd, buf_span(&file)))
            unlink(path.text);
        close(fd);
        buf_free(&file);
    }
}
