#include "base/commands.h"

#include <stdlib.h>
#include <string.h>

bool commands_are_for_system(void)
{
    const char *value = getenv("UNSEEN_ADMIN");
    return value && *value;
}

const char *commands_ctl(void)
{
    return commands_are_for_system() ? "unseen-admin" : "unseen-ctl";
}

const char *commands_pull(void)
{
    return commands_are_for_system() ? "unseen-admin pull" : "unseen-pull";
}

const char *commands_push(void)
{
    return commands_are_for_system() ? "unseen-admin push" : "unseen-push";
}

const char *commands_name(const char *program)
{
    return strcmp(program, "unseen-ctl") == 0    ? commands_ctl()
           : strcmp(program, "unseen-pull") == 0 ? commands_pull()
           : strcmp(program, "unseen-push") == 0 ? commands_push()
                                                 : program;
}
