/* The body of a spam report or, if the first octet is odd, of a post of labels. */
#include "fuzz.h"

#include "article/group_id.h"
#include "article/report.h"
#include "article/warning.h"
#include "base/clock.h"

void fuzz_report(struct span input)
{
    bool has_labels = fuzz_take_octet(&input) & 1;
    struct article article = {.head = SPAN("Content-Type: application/json\r\n"), .body = input};
    struct group_id channel =
        group_id_make(has_labels ? REPORT_LABEL_CHANNEL : REPORT_CHANNEL, &article.author);
    article.group = span_of(channel.text);
    struct report_entries entries = report_parse(&article);
    FUZZ_REQUIRE(entries.count <= REPORT_MAX_ENTRIES);
    for (size_t i = 0; i < entries.count; i++) {
        const struct report_entry *entry = &entries.items[i];
        FUZZ_REQUIRE(has_labels ? entry->says <= WARNING_ALL && !entry->is_key
                                : entry->says < REPORT_REASON_COUNT);
        FUZZ_REQUIRE(entry->time <= article.date + REPORT_MAX_KEY_DAYS * DAY);
    }
    free(entries.items);
}
