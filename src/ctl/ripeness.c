#include "ctl/ripeness.h"

#include "identity/ripening.h"
#include "spool/groups.h"

#include <stdio.h>

static bool adopt_published(const char *state_dir, const struct key *key, struct chain *ours,
                            struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct group *group = groups_find(spool, span_of(group_id_make("ripe", key).text));
    const struct manifest *manifest = groups_manifest(spool, group);
    struct chain published = {0};
    if (manifest && manifest->chain)
        published = *manifest->chain;
    return spool_close(spool, error) && ripening_adopt(state_dir, key, ours, &published, error);
}

bool ripeness_load(const struct invocation *run, const struct key *key, struct chain *chain,
                   struct error *error)
{
    struct error trouble;
    if (!ripening_load(run->config.state_dir, key, chain, error))
        return false;
    if (!adopt_published(run->config.state_dir, key, chain, &trouble))
        log_notice(&run->log, "cannot take a published chain from the spool: %s", trouble.text);
    return true;
}

void ripeness_print(const struct chain *chain)
{
    uint64_t iterations = chain_iterations(chain);
    int level = chain_level(iterations);
    if (level == CHAIN_UNRIPE)
        printf("unripe, %d%% of the way to level 0; \"unseen-ctl ripen\" takes some minutes\n",
               (int)(100 * iterations / chain_threshold(0)));
    else if (level < CHAIN_TOP_LEVEL)
        printf("ripe at level %d; \"unseen-ctl ripen --level %d\" makes postage cheaper\n", level,
               level + 1);
    else
        printf("ripe at level %d, the highest\n", level);
}
