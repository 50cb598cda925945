/* Format 1 did not record which articles have files. */
#include "spool/upgrade.h"

#include "spool/file_uses.h"

void upgrade_note_files(struct spool *spool, const struct held *held)
{
    file_uses_add(spool, held->entry.group, &held->article);
}
