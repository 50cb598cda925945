/* The file is a head, in this machine's byte order, and a Bloom filter of the drafts' tags. */
#include "outbox/summary.h"

#include "base/limits.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    FEWEST_DRAFTS = 100, /* fewer are listed as quickly */
    INDEX_BITS = 20,
    PROBES = 3, /* with these, a full outbox is listed in vain for one draft in 40,000 */
    FILTER_OCTETS = 1 << (INDEX_BITS - 3),
};

struct head {
    uint64_t format, count, newest_tag;
    struct summary_stamp stamp;
};

/* A tag is a hash already, so each probe takes some of its bits. */
static size_t bit_of(uint64_t tag, int probe)
{
    return (size_t)(tag >> (probe * INDEX_BITS)) & ((1U << INDEX_BITS) - 1);
}

static off_t offset_of(size_t bit)
{
    return (off_t)(sizeof(struct head) + bit / 8);
}

static uint8_t mask_of(size_t bit)
{
    return (uint8_t)(1U << bit % 8);
}

static bool read_head(int fd, struct head *head)
{
    return pread(fd, head, sizeof *head, 0) == sizeof *head && head->format == FORMAT;
}

static bool lacks(int fd, uint64_t tag)
{
    for (int probe = 0; probe < PROBES; probe++) {
        size_t bit = bit_of(tag, probe);
        uint8_t octet;
        if (pread(fd, &octet, 1, offset_of(bit)) == 1 && !(octet & mask_of(bit)))
            return true;
    }
    return false;
}

bool summary_admits(const char *path, const struct summary_stamp *stamp, uint64_t tag,
                    bool may_recur)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct head head;
    bool admits = read_head(fd, &head) && !memcmp(&head.stamp, stamp, sizeof *stamp) &&
                  head.count < LIMIT_DRAFTS &&
                  (may_recur ? head.newest_tag != tag : lacks(fd, tag));
    if (admits) {
        /* A folder's time may not move with the next change, so a kill must leave no valid stamp.
         */
        head.stamp = (struct summary_stamp){0};
        admits = pwrite(fd, &head, sizeof head, 0) == sizeof head;
    }
    close(fd);
    return admits;
}

bool summary_rebuild(const char *path, const struct outbox_list *list)
{
    unlink(path);
    if (list->count < FEWEST_DRAFTS)
        return false;
    const struct head head = {FORMAT, .count = list->count};
    uint8_t *filter = mem_alloc(FILTER_OCTETS, 1);
    for (size_t i = 0; i < list->count; i++)
        for (int probe = 0; probe < PROBES; probe++) {
            size_t bit = bit_of(list->items[i].tag, probe);
            filter[bit / 8] |= mask_of(bit);
        }
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool made = fd >= 0 && file_write_fd(fd, span_make(&head, sizeof head)) &&
                file_write_fd(fd, span_make(filter, FILTER_OCTETS));
    if (fd >= 0)
        close(fd);
    if (!made)
        unlink(path);
    free(filter);
    return made;
}

static bool set_bit(int fd, size_t bit)
{
    uint8_t octet;
    if (pread(fd, &octet, 1, offset_of(bit)) != 1)
        return false;
    octet |= mask_of(bit);
    return pwrite(fd, &octet, 1, offset_of(bit)) == 1;
}

void summary_add(const char *path, const struct summary_stamp *stamp, uint64_t tag)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;
    struct head head = {0};
    bool added = read_head(fd, &head);
    for (int probe = 0; added && probe < PROBES; probe++)
        added = set_bit(fd, bit_of(tag, probe));
    head = (struct head){FORMAT, head.count + 1, tag, *stamp};
    /* The bits reach the disk before the stamp that vouches for them. */
    if (!added || fdatasync(fd) != 0 || pwrite(fd, &head, sizeof head, 0) != sizeof head)
        unlink(path);
    close(fd);
}
