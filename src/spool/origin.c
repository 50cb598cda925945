#include "spool/origin.h"

#include "base/pack.h"
#include "crypto/hash.h"
#include "spool/table.h"

#include <sodium.h>
#include <stdio.h>

#define ROW_TOKEN "token" /* of the table "state"; then the origin's tag */

struct tokens {
    uint64_t latest, previous, generation;
};

static uint64_t digest(struct span text)
{
    struct hash hash = hash_of(text);
    struct span octets = span_make(hash.octets, HASH_SIZE);
    return unpack_number(&octets, 8);
}

struct origin origin_make(const char *name, struct span address, struct span scope)
{
    struct origin origin = {.tag = digest(address), .scope = digest(scope)};
    snprintf(origin.name, sizeof origin.name, "%s", name);
    return origin;
}

static struct span token_key(struct spool *spool, const struct origin *origin)
{
    struct buf *key = table_key(spool);
    buf_add_text(key, ROW_TOKEN);
    pack_number(key, origin->tag, 8);
    return buf_span(key);
}

static struct tokens read_tokens(struct spool *spool, const struct origin *origin)
{
    struct span record = table_read(spool, TABLE_STATE, token_key(spool, origin));
    struct tokens tokens;
    tokens.latest = unpack_number(&record, 8);
    tokens.previous = unpack_number(&record, 8);
    tokens.generation = unpack_number(&record, 8);
    return tokens;
}

bool origin_knows_token(struct spool *spool, const struct origin *origin, uint64_t token)
{
    struct tokens tokens = read_tokens(spool, origin);
    return token && (token == tokens.latest || token == tokens.previous);
}

bool origin_token_is_stale(struct spool *spool, const struct origin *origin, uint64_t token)
{
    struct tokens tokens = read_tokens(spool, origin);
    return !token || token != tokens.latest ||
           tokens.generation != spool->counters[COUNTER_GENERATION];
}

uint64_t origin_issue_token(struct spool *spool, const struct origin *origin, uint64_t in_use)
{
    uint64_t token;
    randombytes_buf(&token, sizeof token);
    token |= 1; /* 0 stands for none */
    struct buf *record = table_value(spool);
    pack_number(record, token, 8);
    pack_number(record, in_use, 8);
    pack_number(record, spool->counters[COUNTER_GENERATION], 8);
    table_put(spool, TABLE_STATE, token_key(spool, origin), buf_span(record));
    return token;
}

void origin_forget_tokens(struct spool *spool)
{
    for (struct scan scan = table_scan(spool, TABLE_STATE, SPAN(ROW_TOKEN)); table_next(&scan);)
        table_delete_current(&scan);
}
