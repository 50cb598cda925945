/* GMime reads each address.  We cut the list into entries first, since a contact's name ("Aunt
 * Mary") and a certified one ("@bodil") are no addresses: GMime would skip them, or take them for
 * part of the next entry's name. */
#include "mime/recipients.h"

#include "base/text.h"
#include "mime/encoded.h"

enum { LONGEST_ENTRY = 4096 }; /* GMime recurses on nested address groups */

/* Finds the first of the wanted octets outside quotation marks, comments and angle brackets.
 * Returns its place, or else the length of text. */
static size_t find_outside(struct span text, const char *wanted)
{
    char closer = '\0';
    for (size_t i = 0; i < text.len; i++) {
        char octet = text.data[i];
        if (!closer && strchr(wanted, octet))
            return i;
        if (!closer)
            closer = (char)(octet == '"' ? '"' : octet == '(' ? ')' : octet == '<' ? '>' : '\0');
        else if (octet == '\\')
            i++;
        else if (octet == closer)
            closer = '\0';
    }
    return text.len;
}

/* Keys and the network's own addresses have a colon too, but start no group. */
static struct span without_group_name(struct span entry)
{
    size_t colon = find_outside(entry, ":");
    struct span name = span_trim(span_head(entry, colon));
    return colon == entry.len || span_is_nocase(name, "ed25519") || span_is_nocase(name, "unseenet")
               ? entry
               : span_skip(entry, colon + 1);
}

static void add_line(struct buf *lines, struct span entry)
{
    if (!text_trim(entry).len)
        return;
    text_add_line(lines, text_trim(entry));
    buf_add_char(lines, '\n');
}

static bool add_address(struct buf *lines, const char *entry, struct error *error)
{
    InternetAddressList *list =
        strlen(entry) <= LONGEST_ENTRY ? internet_address_list_parse(NULL, entry) : NULL;
    InternetAddress *address = list && internet_address_list_length(list) == 1
                                   ? internet_address_list_get_address(list, 0)
                                   : NULL;
    bool is_one = INTERNET_ADDRESS_IS_MAILBOX(address);
    if (is_one)
        add_line(lines,
                 span_of(internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(address))));
    g_clear_object(&list);
    return is_one || error_set(error, EX_DATAERR, "its recipients are no list of addresses");
}

static bool add_name(struct buf *lines, const char *entry, struct error *error)
{
    struct buf decoded = {0};
    bool added = encoded_add_header(&decoded, entry, "its To", error);
    for (struct span rest = buf_span(&decoded), name; span_next_field(&rest, ',', &name);)
        add_line(lines, name);
    buf_free(&decoded);
    return added;
}

bool recipients_add(struct buf *lines, const char *value, struct error *error)
{
    const char *last_semicolon = strrchr(value, ';');
    bool added = true;
    for (struct span rest = span_of(value); added && rest.len;) {
        struct span entry = span_head(rest, find_outside(rest, ",;"));
        bool may_start_group = last_semicolon && entry.data < last_semicolon;
        char *text = span_dup(may_start_group ? without_group_name(entry) : entry);
        added = (strpbrk(text, "<(\"") ? add_address : add_name)(lines, text, error);
        free(text);
        rest = span_skip(rest, entry.len + 1);
    }
    return added;
}
