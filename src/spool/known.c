#include "spool/known.h"

#include "spool/table.h"

#include <stdio.h>

void known_put(struct spool *spool, struct span id, struct span raw)
{
    table_put(spool, TABLE_KNOWN, id, raw);
}

void known_remove(struct spool *spool, struct span id)
{
    table_delete(spool, TABLE_KNOWN, id);
}

bool known_has(struct spool *spool, struct span id)
{
    struct span raw;
    return table_get(spool, TABLE_KNOWN, id, &raw);
}

struct manifest *known_manifest(struct spool *spool, struct span id)
{
    struct span raw;
    struct article article;
    struct verdict verdict;
    if (!id.len || !table_get(spool, TABLE_KNOWN, id, &raw) ||
        !verdict_ok(article_parse(raw, &article)))
        return NULL;
    return manifest_parse(&article, &verdict);
}

bool known_next(struct spool *spool, struct group_id *id)
{
    struct scan scan =
        table_scan_from(spool, TABLE_KNOWN, span_make(id->text, strlen(id->text) + 1), 0);
    if (!table_next(&scan))
        return false;
    snprintf(id->text, sizeof id->text, "%.*s", SPAN_ARG(scan.key));
    table_end(&scan);
    return true;
}
