#include "action/status.h"

#include "action/ripeness.h"
#include "base/commands.h"
#include "identity/identity.h"

void status_add_key(struct status_report *report)
{
    struct key key;
    struct chain chain;
    struct error error;
    enum identity_status found =
        identity_public(report->run->config.state_dir, IDENTITY_AUTHOR, &key, &error);
    if (found == IDENTITY_MISSING) {
        status_set(report, "key", NULL);
        buf_printf(&report->screen, "Key      none; to post, run \"%s key new\"\n", commands_ctl());
        return;
    }
    if (found == IDENTITY_FAILED || !ripeness_load(report->run, &key, &chain, &error)) {
        status_fail(report, "key", &error);
        return;
    }
    uint64_t iterations = chain_iterations(&chain);
    int level = chain_level(iterations);
    status_set(report, "key",
               json_pack("{ss so sI}", "fingerprint", key_fingerprint(&key).text, "level",
                         level == CHAIN_UNRIPE ? json_null() : json_integer(level), "iterations",
                         (json_int_t)iterations));
    buf_printf(&report->screen, "Key      %s, ", key_fingerprint(&key).text);
    if (level == CHAIN_UNRIPE)
        buf_printf(&report->screen, "unripe, %d%% of the way; \"%s ripen\" goes on\n",
                   ripeness_percent(report->run, &key, &chain), commands_ctl());
    else
        buf_printf(&report->screen, "ripe at level %d\n", level);
}
