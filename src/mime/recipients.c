#include "mime/recipients.h"

#include "base/text.h"

#include <gmime/gmime.h>

enum { LONGEST_LIST = 4096 }; /* GMime recurses on nested address groups */

static void add_line(struct buf *lines, struct span entry)
{
    if (!text_trim(entry).len)
        return;
    text_add_line(lines, text_trim(entry));
    buf_add_char(lines, '\n');
}

/* The raw value is parsed, since a decoded display name could hold a comma and an address. */
static bool add_addresses(struct buf *lines, const char *raw)
{
    InternetAddressList *list =
        strlen(raw) <= LONGEST_LIST ? internet_address_list_parse(NULL, raw) : NULL;
    if (!list)
        return false;
    bool plain = true;
    for (int i = 0; plain && i < internet_address_list_length(list); i++) {
        InternetAddress *entry = internet_address_list_get_address(list, i);
        plain = INTERNET_ADDRESS_IS_MAILBOX(entry);
        if (plain)
            add_line(lines,
                     span_of(internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(entry))));
    }
    g_object_unref(list);
    return plain;
}

bool recipients_add(struct buf *lines, const char *raw, struct span decoded, struct error *error)
{
    if (strpbrk(raw, "<(\""))
        return add_addresses(lines, raw) ||
               error_set(error, EX_DATAERR, "its recipients are no list of addresses");
    /* Names of contacts may have spaces, and certified ones begin with "@". */
    for (struct span entry; span_next_field(&decoded, ',', &entry);)
        add_line(lines, entry);
    return true;
}
