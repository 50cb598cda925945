/* Allocation that does not fail.  Without memory the process aborts, which stored state survives
 * as it does any crash.  Release results with free. */
#ifndef UNSEEN_BASE_MEM_H
#define UNSEEN_BASE_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* Zeroed room for count items. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* As realloc; added room is not zeroed. */
void *mem_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for one more in an array of count items that has only ever grown by this call:
 *     list = mem_grow(list, count, sizeof *list);  list[count++] = item; */
void *mem_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* A new formatted string. */
char *mem_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Returns freed pages to the system.  What one thread frees is otherwise kept from the others. */
void mem_give_back(void);

/* For a program whose threads take turns at large jobs.  What one frees is kept for the next to
 * use, so less is held in all, and the kernel has fewer fresh pages to clear. */
void mem_share_between_threads(void);

/* Makes Jansson allocate as these calls do, so that a NULL from it always speaks of the input, and
 * wipe what it frees, which may have been a secret.  Call it before any use of Jansson. */
void mem_start(void);

/* Passes on what another library allocated, treating NULL as lack of memory. */
void *mem_checked(void *allocated) __attribute__((returns_nonnull));

#endif
