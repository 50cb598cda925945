#include "action/ripeness.h"

#include "base/commands.h"
#include "base/file.h"
#include "identity/ripening.h"
#include "ripen/work.h"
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
        chain_copy(&published, manifest->chain);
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

int ripeness_percent(const struct invocation *run, const struct key *key, const struct chain *chain)
{
    uint64_t done = chain_iterations(chain), length = chain_next_length(done);
    struct path path = ripening_work_path(run->config.state_dir, key);
    double reached = (double)done + (double)length * work_part_done(path.text, chain, length);
    int percent = (int)(100 * reached / (double)chain_threshold(0));
    return percent < 99 ? percent : 99;
}

void ripeness_print(const struct invocation *run, const struct key *key, const struct chain *chain)
{
    int level = chain_level(chain_iterations(chain));
    struct buf line = {0};
    if (level == CHAIN_UNRIPE)
        buf_printf(&line, "unripe, %d%% of the way to level 0; \"%s ripen\" takes some minutes",
                   ripeness_percent(run, key, chain), commands_ctl());
    else if (level < CHAIN_TOP_LEVEL)
        buf_printf(&line, "ripe at level %d; \"%s ripen --level %d\" makes postage cheaper", level,
                   commands_ctl(), level + 1);
    else
        buf_printf(&line, "ripe at level %d, the highest", level);
    puts(buf_text(&line));
    buf_free(&line);
}
