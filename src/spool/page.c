#include "spool/page.h"

#include <string.h>

enum {
    AT_NUMBER = 8,
    AT_PREVIOUS = 12,
    AT_NEXT = 16,
    AT_COUNT = 20,
    AT_ITEMS_START = 22, /* in an overflow page, the length of its piece */
    AT_TYPE = 25,
    AT_CHECKSUM = 28,
    AT_INDEX = 32, /* the places of the items, which fill the page from its end */
};
enum { META_AT_FREE = 28, META_AT_ROOT = 88, META_AT_CHECKSUM = 492, META_OCTETS = 512 };
enum { ITEM_AT_TYPE = 2, ITEM_AT_OCTETS = 3, ITEM_AT_PAGE = 4, ITEM_PLAIN = 1, ITEM_OVERFLOW = 3 };

static size_t short_at(const struct page *page, size_t at)
{
    uint16_t value;
    memcpy(&value, page->octets + at, sizeof value);
    return value;
}

static uint32_t long_at(const struct page *page, size_t at)
{
    uint32_t value;
    memcpy(&value, page->octets + at, sizeof value);
    return value;
}

static struct span part(const struct page *page, size_t at, size_t len)
{
    return span_head(span_skip(span_make(page->octets, PAGE_OCTETS), at), len);
}

uint32_t page_number(const struct page *page)
{
    return long_at(page, AT_NUMBER);
}

enum page_type page_type(const struct page *page)
{
    return (enum page_type)page->octets[AT_TYPE];
}

/* The sum is sum * 33 + octet.  Four steps are taken at once, so that they need not wait for each
 * other.  The field that holds the sum counts as zeros. */
static uint32_t checksum(const struct page *page, size_t len, size_t field)
{
    uint32_t sum = 0;
    for (size_t at = 0; at < len; at += 4) {
        const uint8_t *four = page->octets + at;
        sum *= 33U * 33 * 33 * 33;
        if (at != field)
            sum += ((four[0] * 33U + four[1]) * 33 + four[2]) * 33 + four[3];
    }
    return sum;
}

static size_t index_end(const struct page *page)
{
    return AT_INDEX + 2 * short_at(page, AT_COUNT);
}

bool page_is_sound(const struct page *page, uint32_t number)
{
    if (page_number(page) != number)
        return false;
    if (page_type(page) == PAGE_META)
        return checksum(page, META_OCTETS, META_AT_CHECKSUM) == long_at(page, META_AT_CHECKSUM);
    return number && index_end(page) <= PAGE_OCTETS &&
           checksum(page, PAGE_OCTETS, AT_CHECKSUM) == long_at(page, AT_CHECKSUM);
}

uint32_t page_previous(const struct page *page)
{
    return long_at(page, AT_PREVIOUS);
}

uint32_t page_next(const struct page *page)
{
    return long_at(page, AT_NEXT);
}

uint32_t page_root(const struct page *page)
{
    return long_at(page, META_AT_ROOT);
}

uint32_t page_first_free(const struct page *page)
{
    return long_at(page, META_AT_FREE);
}

size_t page_item_count(const struct page *page)
{
    enum page_type type = page_type(page);
    return type == PAGE_LEAF || type == PAGE_BRANCH ? short_at(page, AT_COUNT) : 0;
}

struct page_item page_item(const struct page *page, size_t index)
{
    struct page_item item = {0};
    size_t at = short_at(page, AT_INDEX + 2 * index);
    if (at + ITEM_AT_OCTETS > PAGE_OCTETS)
        return item;
    uint8_t type = page->octets[at + ITEM_AT_TYPE];
    if (page_type(page) == PAGE_LEAF && type == ITEM_PLAIN)
        item.octets = part(page, at + ITEM_AT_OCTETS, short_at(page, at));
    else if ((page_type(page) == PAGE_BRANCH || type == ITEM_OVERFLOW) &&
             at + ITEM_AT_PAGE + sizeof item.page <= PAGE_OCTETS)
        item.page = long_at(page, at + ITEM_AT_PAGE);
    return item;
}

struct span page_piece(const struct page *page)
{
    return part(page, AT_INDEX, short_at(page, AT_ITEMS_START));
}

static struct span unused_part(const struct page *page)
{
    size_t start = PAGE_OCTETS, end = PAGE_OCTETS;
    switch (page_type(page)) {
    case PAGE_FREE:
        start = AT_INDEX;
        break;
    case PAGE_OVERFLOW:
        start = AT_INDEX + page_piece(page).len;
        break;
    case PAGE_LEAF:
    case PAGE_BRANCH:
        start = index_end(page);
        end = short_at(page, AT_ITEMS_START);
        break;
    case PAGE_META:
        start = META_OCTETS;
        break;
    }
    return part(page, start, start < end ? end - start : 0);
}

bool page_has_leftovers(const struct page *page)
{
    static const struct page zeros;
    struct span unused = unused_part(page);
    return unused.len && memcmp(unused.data, zeros.octets, unused.len) != 0;
}

void page_clear_leftovers(struct page *page)
{
    struct span unused = unused_part(page);
    memset(page->octets + (unused.data - (const char *)page->octets), 0, unused.len);
    if (page_type(page) == PAGE_META)
        return;
    uint32_t sum = checksum(page, PAGE_OCTETS, AT_CHECKSUM);
    memcpy(page->octets + AT_CHECKSUM, &sum, sizeof sum);
}
