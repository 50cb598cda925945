#include "render/addressees.h"

#include "article/build.h"
#include "article/marks.h"
#include "base/encoding.h"
#include "render/header.h"

#define LINE MARK_FOOTER_LINE " "

static bool has(const struct addressees *list, struct span fingerprint)
{
    for (size_t i = 0; i < list->count; i++)
        if (span_is(fingerprint, list->items[i].text))
            return true;
    return false;
}

void addressees_add(struct addressees *list, struct span fingerprint)
{
    if (fingerprint.len != FINGERPRINT_LENGTH || !span_only(fingerprint, BASE32_ALPHABET) ||
        list->count == COUNT_OF(list->items) || has(list, fingerprint))
        return;
    list->items[list->count] = (struct fingerprint){""};
    memcpy(list->items[list->count++].text, fingerprint.data, fingerprint.len);
}

/* Nothing but the network's own addresses is taken, so that a sender cannot steer an answer to an
 * ordinary mail server. */
static void add_from_header(struct addressees *list, struct span header)
{
    for (size_t at = FINGERPRINT_LENGTH; at < header.len; at++)
        if (span_starts(span_skip(header, at), "@" MARK_DOMAIN))
            addressees_add(list,
                           span_make(header.data + at - FINGERPRINT_LENGTH, FINGERPRINT_LENGTH));
}

struct addressees addressees_of(const struct article *message)
{
    struct addressees list = {0};
    add_from_header(&list, article_header(message, "To"));
    add_from_header(&list, article_header(message, "Cc"));
    if (!list.count)
        addressees_add(&list, group_id_fingerprint(message->group));
    return list;
}

void addressees_set(struct buf *draft, const struct addressees *list)
{
    struct buf value = {0};
    if (list->count > 1 || !has(list, group_id_fingerprint(article_ours(buf_span(draft)).group)))
        for (size_t i = 0; i < list->count; i++)
            buf_printf(&value, "%s%s@" MARK_DOMAIN, i ? ", " : "", list->items[i].text);
    build_set_header(draft, "To", span_make(value.data, value.len));
    buf_free(&value);
}

static bool is_user(const struct viewer *viewer, const struct fingerprint *person)
{
    return viewer->has_user && strcmp(key_fingerprint(&viewer->user).text, person->text) == 0;
}

/* The user has the reader's own address, which the reader then leaves out of a reply to all. */
static void add_person(struct rendering *rendering, enum field field, const struct style *style,
                       const struct viewer *viewer, const struct fingerprint *person)
{
    const char *contact = choices_get(&viewer->choices, CHOICE_CONTACTS, person->text);
    char *address = is_user(viewer, person) && *viewer->user_address
                        ? mem_printf("%s", viewer->user_address)
                        : mem_printf("%s@" MARK_DOMAIN, person->text);
    struct buf name = {0};
    if (contact) {
        buf_add_char(&name, '~');
        header_add_chosen_name(&name, span_of(contact), person);
    }
    rendering_add_mailbox(rendering, field, style, buf_span(&name), span_of(address));
    buf_free(&name);
    free(address);
}

void addressees_render(struct rendering *rendering, struct buf *footer, const struct style *style,
                       const struct view *view)
{
    if (!view->is_mail || view->is_notice)
        return;
    struct span recipient = group_id_fingerprint(view->held.article.group);
    struct addressees named = addressees_of(&view->held.article), blind = {0};
    if (!has(&named, recipient))
        addressees_add(&blind, recipient);
    for (size_t i = 0; i < named.count; i++)
        add_person(rendering, FIELD_TO, style, view->viewer, &named.items[i]);
    if (blind.count)
        add_person(rendering, FIELD_BCC, style, view->viewer, blind.items);

    if (blind.count && is_user(view->viewer, blind.items))
        buf_add_text(footer, LINE "A blind copy: those in To do not know that you have it.\r\n");
    else if (named.count > 1)
        buf_printf(footer,
                   LINE "Written to %zu people. To answer them all, add the line \"X-To: *\".\r\n",
                   named.count);
}
