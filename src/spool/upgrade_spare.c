/* Format 2 had no spare copy, and left deleted text in its pages. */
#include "spool/upgrade.h"

#include "base/pack.h"
#include "spool/page.h"
#include "spool/table.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void upgrade_spare_manifests(struct spool *spool, const struct held *held)
{
    if (held->entry.kind == KIND_MANIFEST)
        articles_keep_spare(spool, &held->entry, buf_span(&held->raw));
}

/* The position is the key of the last spare row that was made: a table, and a key in that. */
bool upgrade_spare_rows(struct spool *spool, struct buf *position)
{
    struct span last = buf_span(position);
    enum table table = (enum table)unpack_number(&last, 1);
    struct scan scan = table_scan_after(spool, table, last, 0);
    bool found = table_has_spare(table) && table_next(&scan);
    buf_truncate(position, 0);
    pack_number(position, found ? table : table + 1, 1);
    if (found) {
        buf_add(position, scan.key);
        table_copy_to_spare(spool, table, scan.key, scan.value);
    }
    table_end(&scan);
    return found || table + 1 < TABLE_COUNT;
}

/* False at the end of the file, and with errno set after a failure. */
static bool clear_page(int fd, uint32_t number)
{
    struct page page;
    off_t at = (off_t)number * PAGE_OCTETS;
    errno = 0;
    if (pread(fd, &page, PAGE_OCTETS, at) != PAGE_OCTETS)
        return false;
    if (!page_has_leftovers(&page) || !page_is_sound(&page, number))
        return true;
    page_clear_leftovers(&page);
    return pwrite(fd, &page, PAGE_OCTETS, at) == PAGE_OCTETS;
}

/* The library cannot be made to write a page that it has not changed.  Going behind its back is
 * safe here, since no row changes and any newer version in its cache is written later.  The
 * position is the number of the next page. */
bool upgrade_clear_pages(struct spool *spool, struct buf *position)
{
    enum { PAGES_PER_CALL = 4096 };
    struct span stored = buf_span(position);
    uint32_t number = (uint32_t)unpack_number(&stored, 4), end = number + PAGES_PER_CALL;
    int fd = openat(spool->folder.fd, FOLDER_DATABASE, O_RDWR | O_CLOEXEC);
    while (fd >= 0 && number < end && clear_page(fd, number))
        number++;
    if ((number < end && errno) || fdatasync(fd) != 0)
        error_system(&spool->error, EX_IOERR, "cannot write to %s", spool->folder.path);
    if (fd >= 0)
        close(fd);
    buf_truncate(position, 0);
    pack_number(position, number, 4);
    return number == end;
}
