#include "pull/peers.h"

#include "peer/nodes.h"

bool peers_visit(struct pull *pull, struct error *error)
{
    if (!pull->config->peer_count &&
        !nodes_supply_peers(pull->config, pull->log, !pull->options.dry_run, error))
        return false;
    pull_round(pull);
    return true;
}
