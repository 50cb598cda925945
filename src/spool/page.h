/* The pages of Berkeley DB's files, for what the library does not offer: clearing deleted text, and
 * reading a damaged file.  The layout is that of dbinc/db_page.h in release 5.3, with checksums, in
 * the machine's byte order.  Private to this folder. */
#ifndef UNSEEN_SPOOL_PAGE_H
#define UNSEEN_SPOOL_PAGE_H

#include "base/span.h"

enum { PAGE_OCTETS = 4096 };

enum page_type {
    PAGE_FREE = 0,
    PAGE_BRANCH = 3,
    PAGE_LEAF = 5,     /* keys and values in turn */
    PAGE_OVERFLOW = 7, /* a piece of a long item */
    PAGE_META = 9,     /* describes a table; page 0 also describes the file */
};

struct page {
    uint8_t octets[PAGE_OCTETS];
};

/* The number that the page states for itself. */
uint32_t page_number(const struct page *page);
enum page_type page_type(const struct page *page);

/* Whether its checksum holds, and it belongs at that place.  The calls below need a sound page. */
bool page_is_sound(const struct page *page, uint32_t number);

/* The neighbours of a leaf, an overflow page or a free page; 0 for none. */
uint32_t page_previous(const struct page *page);
uint32_t page_next(const struct page *page);

/* Of a meta page: its table's root, and for page 0 the first free page of the file. */
uint32_t page_root(const struct page *page);
uint32_t page_first_free(const struct page *page);

/* An item of a leaf or a branch.  Both fields are zero if it is deleted. */
struct page_item {
    struct span octets; /* if the leaf holds it */
    uint32_t page;      /* else its first overflow page, or the branch's child */
};

size_t page_item_count(const struct page *page);
struct page_item page_item(const struct page *page, size_t index);

/* The contents of an overflow page. */
struct span page_piece(const struct page *page);

/* Whether the part that is not in use holds anything but zeros.  The page need not be sound. */
bool page_has_leftovers(const struct page *page);

/* Zeroes that part, and renews the checksum. */
void page_clear_leftovers(struct page *page);

#endif
