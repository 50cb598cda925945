#include "base/parallel.h"

#include "base/mem.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { HELPER_NICENESS = 10 };

struct parallel_work {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

size_t parallel_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static void *take_turns(void *shared)
{
    struct parallel_work *job = shared;
    for (size_t i; (i = atomic_fetch_add(&job->next, 1)) < job->count;)
        job->work(job->context, i);
    return NULL;
}

/* Helpers yield to work that only one thread can do, such as a commit, and fill the gaps in it.  On
 * Linux a priority is a thread's own. */
static void *help(void *shared)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + HELPER_NICENESS);
    return take_turns(shared);
}

void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct parallel_work job = {.work = work, .context = context, .count = count};
    size_t cores = parallel_cores(), started = 0;
    pthread_t *threads = mem_alloc(cores, sizeof *threads);
    /* The caller works too, so a thread that cannot start costs only speed. */
    while (started + 1 < cores && started + 1 < count &&
           pthread_create(&threads[started], NULL, help, &job) == 0)
        started++;
    take_turns(&job);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}
