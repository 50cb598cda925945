#include "spool/mail.h"

#include "base/pack.h"
#include "spool/file_uses.h"
#include "spool/numbers.h"
#include "spool/table.h"

/* The first octet of a key, and what follows it. */
enum row {
    ROW_MESSAGE = 'm',   /* Message-ID */
    ROW_ORIGINAL = 'o',  /* Message-ID */
    ROW_OPENED = 'p',    /* Message-ID */
    ROW_QUEUE = 'q',     /* state, sequence: the waiting and the unreadable */
    ROW_NUMBER = 'n',    /* list, number */
    ROW_REACTION = 'r',  /* target, reaction */
    ROW_ENCLOSURE = 'e', /* post, submission */
    ROW_VALUE = 'v',     /* name */
    ROW_SEQUENCE = 'S',  /* zero.  This and the rest are counters */
    ROW_IN_QUEUE = 'Q',  /* state */
    ROW_IN_LIST = 'N',   /* list */
    ROW_HIGH = 'H',      /* list */
};

static struct span key_of(struct spool *spool, enum row row, struct span rest)
{
    struct buf *key = table_key(spool);
    buf_add_char(key, (char)row);
    buf_add(key, rest);
    return buf_span(key);
}

static struct span numbered_key(struct spool *spool, enum row row, unsigned which, uint64_t number)
{
    struct buf *key = table_key(spool);
    pack_number(key, row, 1);
    pack_number(key, which, 1);
    pack_number(key, number, SEQUENCE_WIDTH);
    return buf_span(key);
}

static struct span get(struct spool *spool, struct span key)
{
    struct span value;
    return table_get(spool, TABLE_MAIL, key, &value) ? value : span_make(NULL, 0);
}

/* Adds change to a counter, and returns the result. */
static uint64_t count(struct spool *spool, enum row row, unsigned which, int64_t change)
{
    struct span key = numbered_key(spool, row, which, 0), stored = get(spool, key);
    uint64_t value = unpack_number(&stored, 8) + (uint64_t)change;
    if (change) {
        pack_number(table_value(spool), value, 8);
        table_put(spool, TABLE_MAIL, key, buf_span(&spool->value));
    }
    return value;
}

static void put(struct spool *spool, const struct mail *mail)
{
    struct buf *record = table_value(spool);
    pack_number(record, mail->state, 1);
    pack_number(record, mail->origin, 1);
    pack_number(record, mail->list, 1);
    pack_number(record, mail->number, 4);
    pack_time(record, mail->arrived);
    pack_number(record, mail->sequence, SEQUENCE_WIDTH);
    pack_number(record, mail->unwanted, 1);
    table_put(spool, TABLE_MAIL, key_of(spool, ROW_MESSAGE, msgid_span(&mail->id)),
              buf_span(record));
}

bool mail_find(struct spool *spool, const struct msgid *id, struct mail *mail)
{
    struct span record = get(spool, key_of(spool, ROW_MESSAGE, msgid_span(id)));
    if (!record.data)
        return false;
    mail->id = *id;
    mail->state = (enum mail_state)unpack_number(&record, 1);
    mail->origin = (enum mail_origin)unpack_number(&record, 1);
    mail->list = (enum mail_list)unpack_number(&record, 1);
    mail->number = (uint32_t)unpack_number(&record, 4);
    mail->arrived = unpack_time(&record);
    mail->sequence = unpack_number(&record, SEQUENCE_WIDTH);
    mail->unwanted = unpack_number(&record, 1);
    return true;
}

static void enqueue(struct spool *spool, const struct mail *mail)
{
    table_put(spool, TABLE_MAIL, numbered_key(spool, ROW_QUEUE, mail->state, mail->sequence),
              msgid_span(&mail->id));
    count(spool, ROW_IN_QUEUE, mail->state, 1);
}

static void dequeue(struct spool *spool, const struct mail *mail)
{
    if (table_delete(spool, TABLE_MAIL,
                     numbered_key(spool, ROW_QUEUE, mail->state, mail->sequence)))
        count(spool, ROW_IN_QUEUE, mail->state, -1);
}

void mail_set_original(struct spool *spool, const struct msgid *id, struct span original)
{
    table_put(spool, TABLE_MAIL, key_of(spool, ROW_ORIGINAL, msgid_span(id)), original);
}

struct mail mail_add(struct spool *spool, const struct msgid *id, enum mail_origin origin,
                     struct span original, int64_t now)
{
    struct mail mail = {*id, MAIL_WAITING, origin, .arrived = now,
                        .sequence = count(spool, ROW_SEQUENCE, 0, 1)};
    if (original.len)
        mail_set_original(spool, id, original);
    struct article outer;
    if (origin != MAIL_IMPORTED && verdict_ok(article_parse(original, &outer)))
        file_uses_add(spool, FILE_USE_MAIL, &outer);
    enqueue(spool, &mail);
    put(spool, &mail);
    return mail;
}

void mail_raise_high(struct spool *spool, enum mail_list list, uint32_t high)
{
    uint32_t was = mail_list_high(spool, list);
    if (high > was)
        count(spool, ROW_HIGH, list, high - was);
}

/* Enters a message in its list, under the next number unless it has one. */
static void enlist(struct spool *spool, struct mail *mail)
{
    if (mail->list == MAIL_UNLISTED)
        return;
    if (!mail->number)
        mail->number = numbers_next(spool, mail_list_high(spool, mail->list));
    mail_raise_high(spool, mail->list, mail->number);
    count(spool, ROW_IN_LIST, mail->list, 1);
    table_put(spool, TABLE_MAIL, numbered_key(spool, ROW_NUMBER, mail->list, mail->number),
              msgid_span(&mail->id));
}

void mail_set_opened(struct spool *spool, struct mail *mail, enum mail_list list,
                     struct span opened)
{
    dequeue(spool, mail);
    mail->state = MAIL_OPENED;
    mail->list = list;
    enlist(spool, mail);
    table_put(spool, TABLE_MAIL, key_of(spool, ROW_OPENED, msgid_span(&mail->id)), opened);
    put(spool, mail);
}

void mail_set_unreadable(struct spool *spool, struct mail *mail)
{
    dequeue(spool, mail);
    file_uses_drop(spool, FILE_USE_MAIL, &mail->id);
    mail->state = MAIL_UNREADABLE;
    enqueue(spool, mail);
    put(spool, mail);
}

static void remove_contents(struct spool *spool, struct mail *mail)
{
    dequeue(spool, mail);
    if (table_delete(spool, TABLE_MAIL, numbered_key(spool, ROW_NUMBER, mail->list, mail->number)))
        count(spool, ROW_IN_LIST, mail->list, -1);
    table_delete(spool, TABLE_MAIL, key_of(spool, ROW_ORIGINAL, msgid_span(&mail->id)));
    table_delete(spool, TABLE_MAIL, key_of(spool, ROW_OPENED, msgid_span(&mail->id)));
    file_uses_drop(spool, FILE_USE_MAIL, &mail->id);
    mail->state = MAIL_DELETED;
    mail->list = MAIL_UNLISTED;
    mail->number = 0;
    put(spool, mail);
}

void mail_delete(struct spool *spool, struct mail *mail)
{
    remove_contents(spool, mail);
    struct scan scan =
        table_scan(spool, TABLE_MAIL, key_of(spool, ROW_REACTION, msgid_span(&mail->id)));
    for (struct mail reaction; table_next(&scan); table_delete_current(&scan)) {
        struct msgid id;
        unpack_octets(&scan.key, &id, MSGID_SIZE);
        if (mail_find(spool, &id, &reaction))
            remove_contents(spool, &reaction);
    }
}

void mail_forget(struct spool *spool, struct mail *mail)
{
    remove_contents(spool, mail);
    table_delete(spool, TABLE_MAIL, key_of(spool, ROW_MESSAGE, msgid_span(&mail->id)));
}

struct span mail_original(struct spool *spool, const struct msgid *id)
{
    return get(spool, key_of(spool, ROW_ORIGINAL, msgid_span(id)));
}

struct span mail_opened(struct spool *spool, const struct msgid *id)
{
    return get(spool, key_of(spool, ROW_OPENED, msgid_span(id)));
}

uint64_t mail_count(struct spool *spool, enum mail_state state)
{
    return count(spool, ROW_IN_QUEUE, state, 0);
}

static struct msgid id_in(struct span octets)
{
    struct msgid id;
    unpack_octets(&octets, &id, MSGID_SIZE);
    return id;
}

void mail_oldest(struct spool *spool, enum mail_state state, size_t max, struct msgid_list *ids)
{
    struct scan scan =
        table_scan_from(spool, TABLE_MAIL, numbered_key(spool, ROW_QUEUE, state, 0), 2);
    for (; max && table_next(&scan); max--)
        msgid_list_add(ids, id_in(scan.value));
    table_end(&scan);
}

uint32_t mail_list_count(struct spool *spool, enum mail_list list)
{
    return (uint32_t)count(spool, ROW_IN_LIST, list, 0);
}

uint32_t mail_list_high(struct spool *spool, enum mail_list list)
{
    return (uint32_t)count(spool, ROW_HIGH, list, 0);
}

bool mail_seek(struct spool *spool, enum mail_list list, uint32_t from, bool backwards,
               struct mail *mail)
{
    struct scan scan = table_scan_from(
        spool, TABLE_MAIL, numbered_key(spool, ROW_NUMBER, list, (uint64_t)from + backwards), 2);
    if (!(backwards ? table_previous(&scan) : table_next(&scan)))
        return false;
    struct msgid id = id_in(scan.value);
    table_end(&scan);
    if (!mail_find(spool, &id, mail))
        session_damaged(spool, "a list names a private message that is not held");
    return spool_ok(spool);
}

void mail_all(struct spool *spool, struct msgid_list *ids)
{
    struct scan scan = table_scan(spool, TABLE_MAIL, key_of(spool, ROW_MESSAGE, SPAN("")));
    while (table_next(&scan))
        msgid_list_add(ids, id_in(scan.key));
}

void mail_add_reaction(struct spool *spool, const struct msgid *target,
                       const struct msgid *reaction)
{
    key_of(spool, ROW_REACTION, msgid_span(target));
    buf_add(&spool->key, msgid_span(reaction));
    table_put(spool, TABLE_MAIL, buf_span(&spool->key), SPAN(""));
}

void mail_reactions(struct spool *spool, const struct msgid *target, struct msgid_list *reactions)
{
    struct scan scan =
        table_scan(spool, TABLE_MAIL, key_of(spool, ROW_REACTION, msgid_span(target)));
    while (table_next(&scan))
        msgid_list_add(reactions, id_in(scan.key));
}

static struct span enclosure_key(struct spool *spool, const struct mail_enclosure *enclosure)
{
    key_of(spool, ROW_ENCLOSURE, msgid_span(&enclosure->post));
    buf_add(&spool->key, msgid_span(&enclosure->message));
    return buf_span(&spool->key);
}

void mail_add_enclosure(struct spool *spool, const struct mail_enclosure *enclosure)
{
    table_put(spool, TABLE_MAIL, enclosure_key(spool, enclosure), SPAN(""));
}

void mail_remove_enclosure(struct spool *spool, const struct mail_enclosure *enclosure)
{
    table_delete(spool, TABLE_MAIL, enclosure_key(spool, enclosure));
}

bool mail_next_enclosure(struct spool *spool, struct mail_enclosure *enclosure)
{
    /* No key sorts between another and that one with a zero after it. */
    enclosure_key(spool, enclosure);
    buf_add_char(&spool->key, '\0');
    struct scan scan = table_scan_from(spool, TABLE_MAIL, buf_span(&spool->key), 1);
    if (!table_next(&scan))
        return false;
    enclosure->post = id_in(scan.key);
    enclosure->message = id_in(span_skip(scan.key, MSGID_SIZE));
    table_end(&scan);
    return true;
}

int64_t mail_value(struct spool *spool, const char *name)
{
    struct span value = get(spool, key_of(spool, ROW_VALUE, span_of(name)));
    return (int64_t)unpack_number(&value, 8);
}

void mail_set_value(struct spool *spool, const char *name, int64_t value)
{
    if (!value) {
        table_delete(spool, TABLE_MAIL, key_of(spool, ROW_VALUE, span_of(name)));
        return;
    }
    pack_number(table_value(spool), (uint64_t)value, 8);
    table_put(spool, TABLE_MAIL, key_of(spool, ROW_VALUE, span_of(name)), buf_span(&spool->value));
}

static struct scan scan_rows(struct spool *spool, enum row row)
{
    return table_scan(spool, TABLE_MAIL, key_of(spool, row, SPAN("")));
}

/* Gives a record to each message that has contents or a number, but has lost its record. */
static void mend_records(struct spool *spool, int64_t now)
{
    static const enum row sources[] = {ROW_NUMBER, ROW_OPENED, ROW_ORIGINAL};
    for (const enum row *row = sources; row < sources + COUNT_OF(sources); row++)
        for (struct scan scan = scan_rows(spool, *row); table_next(&scan);) {
            struct mail known, mail = {id_in(*row == ROW_NUMBER ? scan.value : scan.key),
                                       MAIL_OPENED, MAIL_RECEIVED, MAIL_MESSAGES, .arrived = now};
            if (*row == ROW_NUMBER) {
                mail.list = (enum mail_list)unpack_number(&scan.key, 1);
                mail.number = (uint32_t)unpack_number(&scan.key, SEQUENCE_WIDTH);
            }
            if (!mail_find(spool, &mail.id, &known))
                put(spool, &mail);
        }
}

/* Enters a message in the indexes again.  False if nothing is left of it. */
static bool mend_message(struct spool *spool, struct mail *mail)
{
    struct article outer;
    mail->sequence = count(spool, ROW_SEQUENCE, 0, 1);
    if (mail->state == MAIL_OPENED && !mail_opened(spool, &mail->id).data)
        mail->state = MAIL_WAITING; /* it keeps its number for when it is opened again */
    if (mail->state == MAIL_OPENED)
        enlist(spool, mail);
    else if (mail_original(spool, &mail->id).data)
        enqueue(spool, mail);
    else
        return false;
    put(spool, mail);
    if (mail->state != MAIL_UNREADABLE && mail->origin != MAIL_IMPORTED &&
        verdict_ok(article_parse(mail_original(spool, &mail->id), &outer)))
        file_uses_add(spool, FILE_USE_MAIL, &outer);
    return true;
}

uint64_t mail_mend(struct spool *spool, int64_t now)
{
    static const enum row indexes[] = {ROW_QUEUE, ROW_NUMBER, ROW_IN_QUEUE, ROW_IN_LIST};
    uint64_t lost = 0;
    mend_records(spool, now);
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        for (struct scan scan = scan_rows(spool, indexes[i]); table_next(&scan);)
            table_delete_current(&scan);
    for (struct scan scan = scan_rows(spool, ROW_MESSAGE); table_next(&scan);) {
        struct mail mail;
        struct msgid id = id_in(scan.key);
        if (mail_find(spool, &id, &mail) && mail.state != MAIL_DELETED &&
            !mend_message(spool, &mail)) {
            table_delete_current(&scan);
            lost++;
        }
    }
    return lost;
}
