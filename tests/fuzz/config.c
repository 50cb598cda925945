/* A configuration file.  It is only parsed: nothing that it names is dialled or run. */
#include "fuzz.h"

#include "base/limits.h"
#include "nntp/wildmat.h"

#include <string.h>

static bool parse(struct config *config, struct span text)
{
    struct error error;
    config_init(config);
    config->path = "unseen.conf";
    if (config_parse(config, text, &fuzz_log, &error))
        return true;
    FUZZ_REQUIRE(span_starts(span_of(error.text), config->path));
    return false;
}

static void require_usable(const struct config *config)
{
    FUZZ_REQUIRE(config->peer_count <= LIMIT_PEERS);
    FUZZ_REQUIRE(config->retention_days > 0 && config->route.timeout > 0);
    FUZZ_REQUIRE(wildmat_is_valid(span_of(config->keep)));
    for (size_t i = 0; i < config->peer_count; i++) {
        const struct config_peer *peer = &config->peers[i];
        struct address again;
        struct error error;
        FUZZ_REQUIRE(wildmat_is_valid(span_of(peer->groups)));
        FUZZ_REQUIRE(config_find_peer(config, span_of(peer->name)) == peer);
        FUZZ_REQUIRE(address_parse(span_of(address_format(&peer->address).text), &again, &error));
        FUZZ_REQUIRE(address_equal(&again, &peer->address));
        FUZZ_REQUIRE(peer->address.kind != ADDRESS_ONION || peer->route.proxy.host[0]);
    }
}

static void require_same_with_crlf(const struct config *config, struct span text)
{
    struct buf saved = {0};
    struct config again;
    for (struct span line; span_next_line(&text, &line); buf_add_text(&saved, "\r\n"))
        buf_add(&saved, line);
    FUZZ_REQUIRE(parse(&again, buf_span(&saved)));
    FUZZ_REQUIRE(again.peer_count == config->peer_count && again.min_pow == config->min_pow);
    FUZZ_REQUIRE(strcmp(again.groups, config->groups) == 0);
    FUZZ_REQUIRE(span_equal(span_of(again.name), span_of(config->name)));
    config_free(&again);
    buf_free(&saved);
}

void fuzz_config(struct span input)
{
    struct config config;
    if (parse(&config, input)) {
        require_usable(&config);
        require_same_with_crlf(&config, input);
    }
    config_free(&config);
}
