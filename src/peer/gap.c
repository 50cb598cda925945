#include "peer/gap.h"

#include "base/clock.h"

#include <sodium.h>
#include <unistd.h>

enum { LONGEST_MILLISECONDS = 30000 };

void gap_leave(const struct config_peer *node)
{
    if (node->address.kind == ADDRESS_TEST || isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) ||
        isatty(STDERR_FILENO))
        return;
    clock_sleep(randombytes_uniform(LONGEST_MILLISECONDS));
}
