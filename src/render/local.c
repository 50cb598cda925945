#include "render/local.h"

#include <arpa/inet.h>

static const struct local_group *const rows[] = {&local_timeline, &local_notices, &local_replies,
                                                 &local_mail,     &local_queue,   &local_outbox,
                                                 &local_commands};

bool local_end(struct local_reader *reader, struct error *error)
{
    buf_free(&reader->detail);
    free(reader->answers.items);
    outbox_list_free(&reader->drafts);
    if (reader->error.status != EX_OK)
        *error = reader->error;
    return reader->error.status == EX_OK;
}

const struct local_group *local_next(const struct local_group *after)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (after == (i ? rows[i - 1] : NULL))
            return rows[i];
    return NULL;
}

const struct local_group *local_named(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (span_is(name, rows[i]->name))
            return rows[i];
    return NULL;
}

struct local_extent local_measure_list(struct spool *spool, enum list list)
{
    struct list_size size = lists_size(spool, list);
    struct list_item first;
    uint32_t low = lists_seek(spool, list, 0, false, &first) ? first.number : size.high + 1;
    return (struct local_extent){size.count, low, size.high, size.created};
}

bool local_seek_mail(struct spool *spool, enum mail_list list, uint32_t from, bool backwards,
                     struct local_ref *ref)
{
    struct mail mail;
    if (!mail_seek(spool, list, from, backwards, &mail))
        return false;
    *ref = (struct local_ref){mail.number, mail.id, mail.arrived};
    return true;
}

struct local_extent local_measure_mail(struct spool *spool, enum mail_list list)
{
    uint32_t high = mail_list_high(spool, list);
    struct local_ref oldest = {.number = high + 1};
    local_seek_mail(spool, list, 0, false, &oldest);
    return (struct local_extent){mail_list_count(spool, list), oldest.number, high, oldest.arrived};
}

struct msgid local_make_id(const char *group, uint32_t number)
{
    struct msgid id = msgid_of(span_of(group));
    uint32_t big_endian = htonl(number);
    memcpy(id.octets, &big_endian, sizeof big_endian);
    return id;
}

uint32_t local_read_id(const char *group, const struct msgid *id)
{
    uint32_t big_endian;
    memcpy(&big_endian, id->octets, sizeof big_endian);
    struct msgid expected = local_make_id(group, ntohl(big_endian));
    return msgid_equal(id, &expected) ? ntohl(big_endian) : 0;
}

/* It ends in the row's seek, which knows what this viewer is offered. */
static bool find_in(const struct local_group *row, struct local_reader *reader,
                    const struct msgid *id, struct local_ref *ref)
{
    if (row->find)
        return row->find(reader, id, ref);
    struct mail mail;
    uint32_t number = local_read_id(row->name, id);
    if (row->mail_list && mail_find(reader->spool, id, &mail) && mail.list == row->mail_list)
        number = mail.number;
    return number && row->seek(reader, number, false, ref) && msgid_equal(&ref->id, id);
}

bool local_find_view(struct local_reader *reader, const struct msgid *id, enum view_scope scope,
                     struct view *view)
{
    if (view_find(view, reader->viewer, reader->spool, NULL, id, scope))
        return true;
    view_release(view);
    *view = (struct view){0};
    struct local_ref ref;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (find_in(rows[i], reader, id, &ref))
            return rows[i]->view(reader, &ref, view);
    return false;
}
