#include "spool/upgrade.h"

#include "spool/machinery.h"
#include "spool/overview.h"

void upgrade_for_reading(struct spool *spool, const struct held *held)
{
    if (held->entry.number)
        overview_renew(spool, held);
    machinery_note(spool, &held->entry, &held->article);
}

void upgrade_chat_runs(struct spool *spool, const struct held *held)
{
    if (held->entry.number && held->entry.kind == KIND_CHAT)
        overview_renew(spool, held);
}
