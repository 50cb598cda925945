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

void known_mark_removed(struct spool *spool, struct span id)
{
    table_put(spool, TABLE_KNOWN, id, SPAN(""));
}

bool known_is_removed(struct spool *spool, struct span id)
{
    struct span raw;
    return id.len && table_get(spool, TABLE_KNOWN, id, &raw) && !raw.len;
}

struct span known_article(struct spool *spool, struct span id)
{
    return id.len ? table_read(spool, TABLE_KNOWN, id) : SPAN("");
}

bool known_has(struct spool *spool, struct span id)
{
    return known_article(spool, id).len > 0;
}

struct manifest *known_manifest(struct spool *spool, struct span id)
{
    struct span raw = known_article(spool, id);
    struct article article;
    struct verdict verdict;
    return raw.len && verdict_ok(article_parse(raw, &article)) ? manifest_parse(&article, &verdict)
                                                               : NULL;
}

bool known_next(struct spool *spool, struct group_id *id)
{
    struct scan scan = table_scan_after(spool, TABLE_KNOWN, span_of(id->text), 0);
    while (table_next(&scan))
        if (scan.value.len && group_id_valid(scan.key) &&
            (!group_id_key_bound(scan.key) || group_id_named(scan.key, "feed"))) {
            SPAN_COPY(id->text, scan.key);
            table_end(&scan);
            return true;
        }
    return false;
}

/* It is no Group ID, so that no article can name it. */
static struct group_id avatar_key(const struct fingerprint *owner)
{
    struct group_id key;
    snprintf(key.text, sizeof key.text, "avatar of %s", owner->text);
    return key;
}

void known_put_avatar(struct spool *spool, const struct fingerprint *owner, struct span raw)
{
    known_put(spool, span_of(avatar_key(owner).text), raw);
}

struct manifest *known_avatar(struct spool *spool, const struct fingerprint *owner)
{
    return known_manifest(spool, span_of(avatar_key(owner).text));
}
