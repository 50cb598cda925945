/* Work on all cores. */
#ifndef UNSEEN_BASE_PARALLEL_H
#define UNSEEN_BASE_PARALLEL_H

#include <stddef.h>

/* How many cores this process may use; at least 1. */
size_t parallel_cores(void);

/* Calls work(context, i) once for each i below count, from any thread and in any order.  Returns
 * when all calls have. */
void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context);

#endif
