/* Format 2 held spam reports, labels and hierarchies' lists, but did not read them. */
#include "spool/upgrade.h"

#include "spool/list_channel.h"
#include "spool/reports.h"

void upgrade_note_reports(struct spool *spool, const struct held *held)
{
    reports_add(spool, &held->entry, &held->article);
    list_channel_note(spool, &held->entry, &held->article);
}
